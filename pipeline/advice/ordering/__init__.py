"""How the order in which a unit reads its files bears on what they mean."""
