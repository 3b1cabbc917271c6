"""Find secret values by their content, and mask them. `masking` is the way in."""
