# The least that starts one node. The rest is Cassandra's defaults, but for time limits that emulation would exceed.
cluster_name: lab
num_tokens: 1
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
commitlog_sync: periodic
commitlog_sync_period: 10000ms
endpoint_snitch: SimpleSnitch
listen_address: 127.0.0.1
rpc_address: 127.0.0.1
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters:
      - seeds: 127.0.0.1:7000
read_request_timeout: 60s
write_request_timeout: 60s
range_request_timeout: 60s
request_timeout: 60s
native_transport_timeout: 60s
