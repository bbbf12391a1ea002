"""`voxgauge collect`: many devices' summaries, from a broker into PostgreSQL."""
