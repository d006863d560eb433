"""How fast Sightline is through each of its interfaces."""
