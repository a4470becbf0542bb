package helper;

public class Helper {}
