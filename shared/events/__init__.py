"""What happens between two snapshots: stock changes, rules, boxes shown, feedback and sales."""
