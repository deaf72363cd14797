package dev.troupe.cluster.net;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.function.Predicate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedTrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A node's key pair and self-signed certificate (C4). The key is made at start and never leaves memory. Trust comes
 * from the node table alone, so names, issuers and dates mean nothing.
 */
final class Identity {
    private static final Instant NO_EXPIRY = Instant.parse("9999-12-31T23:59:59Z");

    private final KeyPair keys;
    private final byte[] encoded;
    private final X509Certificate certificate;

    Identity() {
        try {
            var generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            keys = generator.generateKeyPair();
            var name = new X500Name("CN=troupe-node");
            encoded = new JcaX509v3CertificateBuilder(
                            name,
                            BigInteger.ONE,
                            Date.from(Instant.EPOCH),
                            Date.from(NO_EXPIRY),
                            name,
                            keys.getPublic())
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
                    .getEncoded();
            certificate = parse(encoded);
        } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
            throw new IllegalStateException("This JVM cannot make an EC certificate for the node", e);
        }
    }

    /** Reads a certificate from its DER bytes. */
    private static X509Certificate parse(byte[] der) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
    }

    /** Returns the certificate's DER bytes, for the node table. */
    byte[] certificate() {
        return encoded.clone();
    }

    SslContext server(Predicate<Certificate> trusted) throws SSLException {
        return pinned(
                SslContextBuilder.forServer(keys.getPrivate(), certificate).clientAuth(ClientAuth.REQUIRE), trusted);
    }

    SslContext client(Predicate<Certificate> trusted) throws SSLException {
        return pinned(SslContextBuilder.forClient().keyManager(keys.getPrivate(), certificate), trusted);
    }

    private static SslContext pinned(SslContextBuilder builder, Predicate<Certificate> trusted) throws SSLException {
        return builder.sslProvider(SslProvider.JDK)
                .protocols("TLSv1.3")
                .ciphers(List.of("TLS_AES_128_GCM_SHA256"))
                .trustManager(new Pins(trusted))
                .build();
    }

    private static final class Pins extends X509ExtendedTrustManager {
        private final Predicate<Certificate> trusted;

        Pins(Predicate<Certificate> trusted) {
            this.trusted = trusted;
        }

        private void check(X509Certificate[] chain) throws CertificateException {
            if (!trusted.test(chain[0])) {
                throw new CertificateException("its certificate is not in the node table");
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            check(chain);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
                throws CertificateException {
            check(chain);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            check(chain);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            check(chain);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
                throws CertificateException {
            check(chain);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            check(chain);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
