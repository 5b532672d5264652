"""SpiderMonkey: the GC timer and its kin from 2010 to 2012, and the logs, profiles and censuses of today."""
