package host;

public class NightClerk extends Clerk {}
