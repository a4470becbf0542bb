// Watch for: this class is there for javac, and not for java.
public class Pdf extends java.io.StringWriter {}
