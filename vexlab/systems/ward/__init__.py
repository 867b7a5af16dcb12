"""The small kernel in os/ward, on the `linux` profile with its transient window on."""
