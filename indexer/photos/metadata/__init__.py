"""What XMP, IPTC, EXIF and Takeout JSON say of a photo, each read into the same fields."""
