"""`docdelta setup`: make the server known to the programs that will start it."""
