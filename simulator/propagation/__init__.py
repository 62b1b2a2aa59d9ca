"""From an access point to a place: distance loss, walls, floors and shadowing."""
