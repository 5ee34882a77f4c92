spikestudy_test(scheduler_test toy_study system::sqlitecpp system::sqlite)
