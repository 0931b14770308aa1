# Three ZooKeeper servers on 127.0.0.1:2181-2183, for the shop's "ensemble" profile:
#   docker compose -f docker/compose.yaml up --wait

x-server: &server
  image: zookeeper:3.9
  healthcheck:
    test: ["CMD", "zkServer.sh", "status"]
    interval: 5s
    timeout: 10s
    retries: 12

x-ensemble: &ensemble
  ZOO_SERVERS: server.1=zk1:2888:3888;2181 server.2=zk2:2888:3888;2181 server.3=zk3:2888:3888;2181
  ZOO_STANDALONE_ENABLED: "false"
  ZOO_ADMINSERVER_ENABLED: "false"

services:
  zk1:
    <<: *server
    hostname: zk1
    ports: ["127.0.0.1:2181:2181"]
    environment:
      <<: *ensemble
      ZOO_MY_ID: 1
  zk2:
    <<: *server
    hostname: zk2
    ports: ["127.0.0.1:2182:2181"]
    environment:
      <<: *ensemble
      ZOO_MY_ID: 2
  zk3:
    <<: *server
    hostname: zk3
    ports: ["127.0.0.1:2183:2181"]
    environment:
      <<: *ensemble
      ZOO_MY_ID: 3
