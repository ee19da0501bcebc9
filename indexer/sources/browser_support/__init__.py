"""Give MDN's pages the browser support that MDN itself adds from other repositories."""
