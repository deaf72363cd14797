module com.example.shop {
    requires dev.troupe.cluster;

    exports com.example.shop;

    opens com.example.shop to
            dev.troupe,
            dev.troupe.durable;
}
