"""From face vectors and the names on photos to who each face is."""
