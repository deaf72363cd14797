package dev.troupe.cluster.net;

import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;

/**
 * Another node, as the member table describes it.
 *
 * @param id its incarnation
 * @param address where it is dialled
 * @param certificate the DER bytes of the only certificate that may speak for it
 */
public record Peer(long id, SocketAddress address, ByteBuffer certificate) {
    boolean isProvedBy(Certificate presented) {
        try {
            return certificate.equals(ByteBuffer.wrap(presented.getEncoded()));
        } catch (CertificateEncodingException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return "node " + id + " at " + Addresses.format(address);
    }

    /** Returns a copy of the certificate. */
    public byte[] certificateBytes() {
        byte[] bytes = new byte[certificate.remaining()];
        certificate.get(certificate.position(), bytes);
        return bytes;
    }
}
