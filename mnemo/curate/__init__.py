"""Looking after memories once they are saved."""
