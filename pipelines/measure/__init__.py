"""Building images and measuring them on a bench."""
