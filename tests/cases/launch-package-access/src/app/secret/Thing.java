package secret;

public class Thing { }
