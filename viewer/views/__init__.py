"""From numbers to what a pane shows: titles, columns, tooltips and click targets. `panes` lists every view."""
