package dev.troupe.inspector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may see the page. */
public final class AccessPolicy {
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[0-9a-f:.]+]|[\\w.-]+)(:\\d{1,5})?");

    private final @Nullable String token;
    private final Set<String> hosts;

    /** Throws if a page at this address, or under these names, would be open to other machines without a token. */
    public AccessPolicy(InetAddress listen, @Nullable String token, Set<String> hosts) {
        if (token == null && !(listen.isLoopbackAddress() && hosts.isEmpty())) {
            throw new IllegalArgumentException("The inspector needs a token, since other machines could reach it at "
                    + (hosts.isEmpty() ? listen.getHostAddress() : String.join(", ", hosts)));
        }
        this.token = token;
        this.hosts = Set.copyOf(hosts);
    }

    /**
     * Returns whether a {@code Host} header names this server. A stranger's site can point its own name at this machine,
     * and a browser would then let it read the answers. The port is left free, for tunnels.
     */
    boolean isOwnHost(@Nullable String header) {
        Matcher parts = HOST_AND_PORT.matcher(header == null ? "" : header.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return false;
        }
        String host = parts.group(1);
        if (host.equals("localhost") || hosts.contains(host)) {
            return true;
        }
        try {
            return InetAddress.ofLiteral(host).isLoopbackAddress() || token != null;
        } catch (IllegalArgumentException notAnAddress) {
            return false;
        }
    }

    /** Returns whether an {@code Authorization} header holds the token, or none is needed. */
    boolean isAuthorized(@Nullable String header) {
        return token == null
                || (header != null
                        && MessageDigest.isEqual(header.getBytes(UTF_8), ("Bearer " + token).getBytes(UTF_8)));
    }
}
