"""Workers that share jobs, results and the pace of each host through Redis. Only JSON is stored."""
