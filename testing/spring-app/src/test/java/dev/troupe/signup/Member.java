package dev.troupe.signup;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A row of the application's own. */
@Entity
class Member {
    @Id
    String name;

    Member() {}

    Member(String name) {
        this.name = name;
    }
}
