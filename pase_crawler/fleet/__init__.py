"""Workers that share jobs, results, replies and the pace of each host through Redis. Nothing stored is code."""
