"""The Classroom's lessons. Each module draws one, with `draw`; `pages/classroom.py` lists them."""
