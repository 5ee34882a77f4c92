spikestudy_test(store_test store system::sqlitecpp system::sqlite)
