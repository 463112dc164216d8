"""An analysis: the data, the choices and the answers as one value, and its saved form."""
