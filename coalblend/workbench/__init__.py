"""The local web app. It shows what the public API returns, and plans nothing itself."""
