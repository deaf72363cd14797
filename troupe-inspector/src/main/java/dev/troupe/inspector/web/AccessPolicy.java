package dev.troupe.inspector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may see the page, and who may act. */
public final class AccessPolicy {
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[0-9a-f:.]+]|[\\w.-]+)(:\\d{1,5})?");

    private final @Nullable String token;
    private final @Nullable String actionToken;
    private final Set<String> hosts;

    /** Throws if a page at this address, or under these names, would be open to other machines without a token. */
    public AccessPolicy(InetAddress listen, @Nullable String token, @Nullable String actionToken, Set<String> hosts) {
        if (actionToken != null && actionToken.equals(token)) {
            throw new IllegalArgumentException("The inspector's action token must differ from its token");
        }
        if (token == null && !(listen.isLoopbackAddress() && hosts.isEmpty())) {
            throw new IllegalArgumentException("The inspector needs a token, since other machines could reach it at "
                    + (hosts.isEmpty() ? listen.getHostAddress() : String.join(", ", hosts)));
        }
        this.token = token;
        this.actionToken = actionToken;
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
        return token == null || holds(header, token) || mayAct(header);
    }

    /** Returns whether actions are switched on. */
    public boolean hasActions() {
        return actionToken != null;
    }

    boolean mayAct(@Nullable String header) {
        return actionToken != null && holds(header, actionToken);
    }

    private static boolean holds(@Nullable String header, String secret) {
        return header != null && MessageDigest.isEqual(header.getBytes(UTF_8), ("Bearer " + secret).getBytes(UTF_8));
    }

    /**
     * Returns whether a request comes from the inspector's own page, or from a program, which sends neither header. Behind
     * a proxy that rewrites the {@code Host} header, the page's origin is one of the allowed names.
     */
    boolean isOwnOrigin(@Nullable String origin, @Nullable String fetchSite, String host) {
        if (fetchSite != null && !fetchSite.equals("same-origin")) {
            return false;
        } else if (origin == null) {
            return true;
        }
        String authority = origin.toLowerCase(Locale.ROOT).replaceFirst("^https?://", "");
        return authority.equalsIgnoreCase(host) || hosts.contains(authority.replaceFirst(":\\d+$", ""));
    }
}
