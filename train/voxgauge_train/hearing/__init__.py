"""The hearing models: scenes labelled with HASPI, the edge network, and the three-branch one."""
