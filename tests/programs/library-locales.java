import java.nio.charset.Charset;
import java.security.*;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.util.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** What the library takes from the machine and from its own data files: zones, locales, charsets and entropy. */
class Main {
    public static void main(String[] args) throws Exception {
        System.out.println(Arrays.asList(TimeZone.getDefault().getID(), Locale.getDefault(), Charset.defaultCharset()));
        ZonedDateTime moment = Instant.ofEpochSecond(1_700_000_000).atZone(ZoneId.of("Asia/Kathmandu"));
        System.out.println(moment + " " + TimeZone.getTimeZone("America/New_York").getOffset(0));
        System.out.println(DateTimeFormatter.ofLocalizedDate(FormatStyle.FULL).withLocale(Locale.FRANCE).format(moment));
        System.out.println(NumberFormat.getCurrencyInstance(Locale.GERMANY).format(1234.5));
        System.out.println(Collator.getInstance(Locale.GERMANY).compare("äb", "az") + Normalizer.normalize("é", Normalizer.Form.NFD));
        for (String name : new String[] {"Shift_JIS", "GB18030", "IBM037", "UTF-16"})
            System.out.println(name + Arrays.toString("a日".getBytes(name)));

        Outcomes.show("random", () -> new SecureRandom().getAlgorithm() + " " + new SecureRandom().generateSeed(8).length);
        Outcomes.show("differs", () -> new SecureRandom().nextLong() != SecureRandom.getInstanceStrong().nextLong());
        Outcomes.show("curve", () -> {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new java.security.spec.ECGenParameterSpec("secp256r1"));
            return generator.generateKeyPair().getPublic().getEncoded().length;
        });
        Outcomes.show("uuid", () -> UUID.randomUUID().version());
        Outcomes.show("digest", () -> Arrays.toString(MessageDigest.getInstance("SHA-256").digest()));
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new GCMParameterSpec(96, new byte[12]));
        System.out.println(Arrays.toString(cipher.doFinal(new byte[3])));
    }
}
