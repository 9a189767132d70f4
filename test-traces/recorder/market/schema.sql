drop database if exists market;
create database market;
use market;
create table item (id int primary key, name text) select seq id, md5(seq) name from seq_1_to_100;
create table stock (id int primary key, n int);
insert into stock values (1, 1000000);
