"""What differs between languages when a name is bound: module rules, a few switches, and the standard library."""
