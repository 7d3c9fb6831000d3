"""The default method: banks of origin-output filters over windows of a face's texture."""
