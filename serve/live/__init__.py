"""What a server does between two snapshots: stock, rules, feedback and the record of what it showed."""
