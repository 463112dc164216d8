"""The network behind the sensors: a sparse graph of true signals, a few common drivers, and each sensor's noise."""
