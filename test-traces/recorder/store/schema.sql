create table item as select g id, repeat(md5(g::text), 2) as name from generate_series(1, 100000) g;
alter table item add primary key (id);
create table stock (id int primary key, n int, prev text, last text);
insert into stock values (1, 1000000, null, null);
vacuum analyze;
