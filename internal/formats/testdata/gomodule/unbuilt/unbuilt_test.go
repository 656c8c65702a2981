package unbuilt

var _ = missing
