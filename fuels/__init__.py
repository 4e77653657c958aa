"""Coal properties, units, bases, reading tables, and mixing by Equation 3."""
