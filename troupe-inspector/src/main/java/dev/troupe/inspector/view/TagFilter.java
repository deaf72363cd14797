package dev.troupe.inspector.view;

/** The tag by which a request chooses runs. Every character counts, spaces too. */
public record TagFilter(String name, String value) {
    /** Reads a tag that is written as {@code name=value}, or is only the name if {@code tagValue} is not empty. */
    public static TagFilter of(String tag, String tagValue) {
        String[] parts = tagValue.isEmpty() ? tag.split("=", -1) : new String[] {tag, tagValue};
        if (parts.length != 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
            throw new RequestRefusedException(
                    400,
                    "Write the tag as name=value. If either part contains =, give the name as tag and the value as"
                            + " tagValue.");
        }
        return new TagFilter(parts[0], parts[1]);
    }
}
