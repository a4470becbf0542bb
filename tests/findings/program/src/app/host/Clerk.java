package host;

class Clerk {}
