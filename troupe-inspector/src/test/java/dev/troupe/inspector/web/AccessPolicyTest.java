package dev.troupe.inspector.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetAddress;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules alone, so that no test listens beyond loopback. */
class AccessPolicyTest {
    private static final String TOKEN = "0123456789abcdef";

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1", "2001:db8::1"})
    void anyAddressButLoopbackNeedsAToken(String literal) {
        InetAddress address = InetAddress.ofLiteral(literal);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> new AccessPolicy(address, null, null, Set.of()))
                .withMessageContaining("needs a token");
        var access = new AccessPolicy(address, TOKEN, null, Set.of());
        assertThat(access.isAuthorized(null)).isFalse();
        assertThat(access.isAuthorized("Bearer ")).isFalse();
        assertThat(access.isAuthorized("Bearer " + TOKEN)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "localhost, true, true",
        "LOCALHOST:8080, true, true",
        "127.0.0.1:7171, true, true",
        "[::1]:7171, true, true",
        "192.0.2.1:7171, false, true",
        "shop.test, false, true",
        "other.test, false, false",
        "localhost.other.test, false, false",
        "127.0.0.1.other.test, false, false",
        "localhost:80@other.test, false, false",
        "'', false, false"
    })
    void onlyItsOwnNamesAreHosts(String header, boolean onLoopback, boolean withTokenAndName) {
        InetAddress loopback = InetAddress.getLoopbackAddress();

        assertThat(new AccessPolicy(loopback, null, null, Set.of()).isOwnHost(header))
                .isEqualTo(onLoopback);
        assertThat(new AccessPolicy(loopback, TOKEN, null, Set.of("shop.test")).isOwnHost(header))
                .isEqualTo(withTokenAndName);
    }
}
