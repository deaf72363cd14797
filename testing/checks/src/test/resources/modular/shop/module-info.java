module com.example.shop {
    requires dev.troupe.cluster;
    requires dev.troupe.workflow;

    exports com.example.shop;

    opens com.example.shop to
            dev.troupe,
            dev.troupe.durable;
}
