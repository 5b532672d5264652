"""The widgets that draw a query's tables and charts."""
