import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Copies the certificates of a PEM file into a trust store, which is what Java reads. */
class TrustStore {
  public static void main(String[] files) throws Exception {
    var store = KeyStore.getInstance("JKS");
    store.load(null, null);
    try (var pem = new FileInputStream(files[0]); var out = new FileOutputStream(files[1])) {
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        store.setCertificateEntry("host-" + store.size(), certificate);
      }
      store.store(out, "changeit".toCharArray());
    }
  }
}
