"""Run any photo-to-record function over many photos: on this machine, resumably, or on Ray."""
