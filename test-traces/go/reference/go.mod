module reference

go 1.26.8

require golang.org/x/exp v0.0.0-20261211212107-2c960c75c82f
