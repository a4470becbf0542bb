// Watch for: the verifier asks for Pdf, which is never used.
//
// To check that a Pdf may be returned as a Writer it must load Pdf.
// The folder that has it is not on the class path.
public class Main {
    public static void main(String[] args) {
        System.out.println("plain text only");
        System.out.println(Export.writer(false));
    }
}

class Export {
    static java.io.Writer writer(boolean isPdf) {
        if (isPdf) {
            return new Pdf();
        }
        return new java.io.StringWriter();
    }
}
