"""All that talks to a device."""
