BEGIN TRANSACTION;
CREATE TABLE alert_marks (
	dataset TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (dataset, name)
);
CREATE TABLE alert_messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	destination TEXT NOT NULL, 
	digest JSON NOT NULL, 
	done JSON NOT NULL, 
	failures INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL
);
INSERT INTO "alert_messages" VALUES(1,'default','{"title": "books: Emma, price fell 25%: 20.00 \u2192 15.00", "entries": ["Emma\n  price fell 25%: 20.00 \u2192 15.00\nhttp://127.0.0.1:45731/"], "total": 1, "version": 1}','[]',1,1.79870008862805700299e+09);
CREATE TABLE alert_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset TEXT NOT NULL, 
	ended_run BIGINT, 
	alerts JSON NOT NULL, 
	only_keys JSON, 
	failure TEXT
);
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	body TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL
);
CREATE TABLE doubts (
	record_id BIGINT NOT NULL, 
	dataset TEXT NOT NULL, 
	run_id BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	weight INTEGER NOT NULL, 
	since DOUBLE NOT NULL, 
	replacements JSON NOT NULL, 
	PRIMARY KEY (record_id)
);
CREATE TABLE feed_addresses (
	"key" INTEGER NOT NULL, 
	feed_id BIGINT NOT NULL, 
	url TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE feed_entries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	feed_id BIGINT NOT NULL, 
	added_in BIGINT NOT NULL, 
	guid BIGINT, 
	link BIGINT, 
	title BIGINT, 
	date BIGINT, 
	body BIGINT, 
	found_at DOUBLE NOT NULL, 
	posted_at DOUBLE NOT NULL, 
	version BIGINT NOT NULL, 
	data TEXT NOT NULL
);
CREATE TABLE feed_outcomes (
	"key" INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	signs TEXT NOT NULL, 
	text TEXT NOT NULL, 
	is_feed BOOLEAN NOT NULL, 
	tried_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE feeds (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	url TEXT NOT NULL, 
	may_be_private BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	due_at DOUBLE NOT NULL, 
	life JSON NOT NULL, 
	about JSON NOT NULL, 
	completeness DOUBLE NOT NULL, 
	entry_count BIGINT NOT NULL, 
	body_hash BIGINT, 
	fingerprint BIGINT, 
	self_key BIGINT, 
	grown_in BIGINT, 
	reported_in BIGINT, 
	reported_by BIGINT
);
CREATE TABLE focus_runs (
	run_id BIGINT NOT NULL, 
	strategy TEXT NOT NULL, 
	budget INTEGER NOT NULL, 
	min_score DOUBLE NOT NULL, 
	spent INTEGER NOT NULL, 
	hits TEXT, 
	model TEXT, 
	PRIMARY KEY (run_id)
);
CREATE TABLE focus_visits (
	run_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	spent INTEGER NOT NULL, 
	waiting INTEGER NOT NULL, 
	score DOUBLE, 
	result TEXT, 
	state BLOB NOT NULL, 
	PRIMARY KEY (run_id, number)
);
CREATE TABLE frontier (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	host TEXT NOT NULL, 
	rank BIGINT NOT NULL, 
	quota BIGINT, 
	state SMALLINT NOT NULL, 
	worker_id BIGINT, 
	request TEXT
);
CREATE TABLE hosts (
	host TEXT NOT NULL, 
	arrived_by DOUBLE NOT NULL, 
	rests_until DOUBLE NOT NULL, 
	crawl_delay DOUBLE NOT NULL, 
	PRIMARY KEY (host)
);
INSERT INTO "hosts" VALUES('127.0.0.1:45731',1.79870008612000393871e+09,0.0,0.0);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	dataset TEXT NOT NULL, 
	"trigger" TEXT NOT NULL, 
	document JSON NOT NULL, 
	status TEXT NOT NULL, 
	message TEXT NOT NULL, 
	stop_wanted BOOLEAN NOT NULL, 
	queued_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	owner TEXT, 
	leased_until DOUBLE NOT NULL, 
	host TEXT, 
	pid INTEGER
);
CREATE TABLE observations (
	id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	listing BIGINT NOT NULL, 
	url TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	size BIGINT NOT NULL, 
	position TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE pages (
	"key" INTEGER NOT NULL, 
	dataset TEXT NOT NULL, 
	url TEXT NOT NULL, 
	run_id BIGINT NOT NULL, 
	rules TEXT NOT NULL, 
	content BIGINT NOT NULL, 
	checked_at DOUBLE NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	checks DOUBLE NOT NULL, 
	changes DOUBLE NOT NULL, 
	observed DOUBLE NOT NULL, 
	headers TEXT NOT NULL, 
	body BLOB NOT NULL, 
	extraction BLOB, 
	PRIMARY KEY ("key")
);
INSERT INTO "pages" VALUES(9153804727353344505,'books','http://127.0.0.1:45731/',2,'8304558b697933201da0f40c162a9064',-3779565216409127718,1.79870008616562914848e+09,1.79870008616562914848e+09,1.0,1.0,1.6987972259521484375e+00,'{"Server": "BaseHTTP/0.6 Python/3.11.7", "Date": "Thu, 31 Dec 2026 06:54:46 GMT", "Content-Type": "text/html; charset=utf-8", "cookie names": ""}',X'28B52FFD2018C100003C6C693E3C623E456D6D613C2F623E3C693E31353C2F693E',X'04AA8EAE965C5CBAE1B3C694FF71DAB528B52FFD20DB5D0500424C272150699C03258F4936BB09C13D9A4AD71EA2A83A9A5025A2F19BD930ED646466A6428A39BA441C8A821C898081C381248724A1280246FE1945901E2EDE6AFBAE67BB386C19612D6B9F8B4F95F47099F51CEC73DA53A994F470E11A7EAA2839F4CB9AF73CBF5A33B87EB99B3E94F470790EDB772899A3CB88393AFD322B326E711E6124742CE8856F299881805B2B005A61FBFA7D16DA68B7ED1C76280503000743D89C390E5BA1F4');
CREATE TABLE profile_samples (
	run_id BIGINT NOT NULL, 
	step TEXT NOT NULL, 
	rank BIGINT NOT NULL, 
	dataset TEXT NOT NULL, 
	data TEXT NOT NULL, 
	body BLOB, 
	PRIMARY KEY (run_id, step, rank)
);
INSERT INTO "profile_samples" VALUES(1,'0',-1,'books','{"url":"http://127.0.0.1:45731/","count":1,"records":[{"title":"Emma","price":20}],"matched":true,"has_more":false,"page":{"encoding":"utf-8","headers":{}}}',NULL);
INSERT INTO "profile_samples" VALUES(2,'0',-1,'books','{"url":"http://127.0.0.1:45731/","count":1,"records":[{"title":"Emma","price":15}],"matched":true,"has_more":false,"page":{"encoding":"utf-8","headers":{}}}',X'28B52FFD2018C100003C6C693E3C623E456D6D613C2F623E3C693E31353C2F693E');
CREATE TABLE profiles (
	run_id BIGINT NOT NULL, 
	dataset TEXT NOT NULL, 
	scope BIGINT NOT NULL, 
	healthy BOOLEAN NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (run_id)
);
INSERT INTO "profiles" VALUES(1,'books',8180073448483349959,1,'{"version":1,"document":{"name":"books","key":["title"],"alerts":[{"when":"falls","field":"price"}],"scraping":[{"url":"http://127.0.0.1:45731/","selector":"li","data":[{"field":"title","find":"b"},{"field":"price","find":"i","type":"price"}]}]},"steps":{"0":[{"records":-1819512818269798250,"paginate":3344493627995000051,"links":8180073448483349959,"field/title":-3409355487350130869,"field/price":3200192955964000032},{"filled/price":1,"filled/title":1,"pages":1,"records":1,"pages/read":1,"pages/foreign":0,"pages/missing":0}]}}');
INSERT INTO "profiles" VALUES(2,'books',8180073448483349959,1,'{"version":1,"document":{"name":"books","key":["title"],"alerts":[{"when":"falls","field":"price"}],"scraping":[{"url":"http://127.0.0.1:45731/","selector":"li","data":[{"field":"title","find":"b"},{"field":"price","find":"i","type":"price"}]}]},"steps":{"0":[{"records":-1819512818269798250,"paginate":3344493627995000051,"links":8180073448483349959,"field/title":-3409355487350130869,"field/price":3200192955964000032},{"filled/price":1,"filled/title":1,"pages":1,"records":1,"pages/read":1,"pages/foreign":0,"pages/missing":0}]}}');
CREATE TABLE records (
	id INTEGER NOT NULL, 
	dataset TEXT NOT NULL, 
	scope BIGINT NOT NULL, 
	identity BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	position TEXT NOT NULL, 
	since_run BIGINT NOT NULL, 
	until_run BIGINT, 
	incomplete BOOLEAN DEFAULT 0 NOT NULL, 
	data TEXT NOT NULL, 
	listing BIGINT DEFAULT 0 NOT NULL, 
	edited TEXT, 
	ended_by_edit BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "records" VALUES(1,'books',8180073448483349959,1233366805445224111,1504574089108402702,'h0h0h0',1,2,0,'{"title":"Emma","price":20,"_url":"http://127.0.0.1:45731/"}',-681055232134830065,NULL,0);
INSERT INTO "records" VALUES(2,'books',8180073448483349959,-1737868234548874421,1504574089108402702,'h0h0h0',2,NULL,0,'{"title":"Emma","price":15,"_url":"http://127.0.0.1:45731/"}',-681055232134830065,NULL,0);
CREATE TABLE run_counts (
	run_id BIGINT NOT NULL, 
	worker_id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (run_id, worker_id, name)
);
CREATE TABLE run_records (
	id INTEGER NOT NULL, 
	run_id BIGINT NOT NULL, 
	identity BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	position TEXT NOT NULL, 
	written BOOLEAN NOT NULL, 
	incomplete BOOLEAN NOT NULL, 
	data TEXT NOT NULL, 
	listing BIGINT DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "run_records" VALUES(1,2,-1737868234548874421,1504574089108402702,'h0h0h0',1,0,'{"title":"Emma","price":15,"_url":"http://127.0.0.1:45731/"}',-681055232134830065);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset TEXT NOT NULL, 
	name TEXT NOT NULL, 
	named_by_user BOOLEAN NOT NULL, 
	spider TEXT NOT NULL, 
	scope BIGINT NOT NULL, 
	rules TEXT NOT NULL, 
	status TEXT NOT NULL, 
	message TEXT NOT NULL, 
	complete BOOLEAN NOT NULL, 
	in_history BOOLEAN NOT NULL, 
	started_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	details JSON NOT NULL
);
INSERT INTO "runs" VALUES(1,'books','20261231-065444-2a40',0,'generic',8180073448483349959,'8304558b697933201da0f40c162a9064','done','',1,1,1.79870008417401909834e+09,1.79870008454199123383e+09,'{"columns": [{"name": "title", "type": "text", "many": false, "children": [], "required": false}, {"name": "price", "type": "price", "many": false, "children": [], "required": false}, {"name": "_url", "type": "url", "many": false, "children": [], "required": false}], "key": ["title"], "edition": 7470006798349549205, "starts": -2867231510479169593, "alerts": [{"when": "falls", "field": "price"}], "inputs": {"the URLs in the urls= file": 8180073448483349959, "only=": 8320033950756688494, "the config''s start URLs": -3719727083336263967, "the config''s parameters": 8180073448483349959, "the config''s key": 6061426284208875094, "the removal of duplicates": -762949159951731137, "--offline": -8306508153545713800, "the locale": 8320033950756688494, "the time zone": 8320033950756688494}, "config": "books", "list_faults": [], "dead_links": [], "unclosed_runs": 0, "drift": {"state": "healthy", "findings": [], "notes": []}, "written_to": [], "losses": [], "counts": {"pages/read": 1, "records/kept": 1, "records/matched": 1, "requests": 1, "step/0/filled/price": 1, "step/0/filled/title": 1, "step/0/pages": 1, "step/0/records": 1}, "changes": {"added": 1, "changed": 0, "removed": 0}, "held": 0}');
INSERT INTO "runs" VALUES(2,'books','second',1,'generic',8180073448483349959,'8304558b697933201da0f40c162a9064','done','',1,1,1.79870008590299797061e+09,1.79870008650098299985e+09,'{"columns": [{"name": "title", "type": "text", "many": false, "children": [], "required": false}, {"name": "price", "type": "price", "many": false, "children": [], "required": false}, {"name": "_url", "type": "url", "many": false, "children": [], "required": false}], "key": ["title"], "edition": 7470006798349549205, "starts": -2867231510479169593, "alerts": [{"when": "falls", "field": "price"}], "inputs": {"the URLs in the urls= file": 8180073448483349959, "only=": 8320033950756688494, "the config''s start URLs": -3719727083336263967, "the config''s parameters": 8180073448483349959, "the config''s key": 6061426284208875094, "the removal of duplicates": -762949159951731137, "--offline": -8306508153545713800, "the locale": 8320033950756688494, "the time zone": 8320033950756688494}, "config": "books", "receipts": {"/data/out.jsonl": [{"start": 0, "end": 61, "checksum": "a97429fe31f066c69cbb6e89b922308d", "records": null, "version": 1}]}, "list_faults": [], "dead_links": [], "unclosed_runs": 0, "drift": {"state": "healthy", "findings": [], "notes": []}, "written_to": ["/data/out.jsonl"], "losses": [], "counts": {"pages/read": 1, "records/kept": 1, "records/matched": 1, "requests": 1, "step/0/filled/price": 1, "step/0/filled/title": 1, "step/0/pages": 1, "step/0/records": 1}, "changes": {"added": 0, "changed": 1, "removed": 0}, "held": 0}');
CREATE TABLE webmine_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "webmine_version" VALUES('0010');
CREATE TABLE workers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id BIGINT NOT NULL, 
	machine TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	beat_at DOUBLE NOT NULL
);
CREATE UNIQUE INDEX runs_by_name ON runs (dataset, name);
CREATE INDEX frontier_leased ON frontier (run_id, worker_id) WHERE state = 1;
CREATE UNIQUE INDEX frontier_seen ON frontier (run_id, "key");
CREATE INDEX frontier_queued ON frontier (run_id, host, rank, id) WHERE state = 0;
CREATE INDEX frontier_quotas ON frontier (run_id, quota) WHERE quota IS NOT NULL;
CREATE UNIQUE INDEX run_records_seen ON run_records (run_id, identity);
CREATE INDEX records_in_order ON records (dataset, position, id) WHERE until_run IS NULL;
CREATE INDEX records_ended ON records (until_run, "key") WHERE until_run IS NOT NULL;
CREATE INDEX records_begun ON records (since_run);
CREATE INDEX records_current ON records (dataset, "key", identity) WHERE until_run IS NULL;
CREATE INDEX records_earlier ON records (dataset, "key") WHERE until_run IS NOT NULL;
CREATE INDEX observations_by_kind ON observations (run_id, kind);
CREATE UNIQUE INDEX jobs_by_name ON jobs (name);
CREATE UNIQUE INDEX jobs_active ON jobs (dataset) WHERE ended_at IS NULL;
CREATE INDEX jobs_by_dataset ON jobs (dataset, id);
CREATE INDEX feeds_by_fingerprint ON feeds (fingerprint);
CREATE INDEX feeds_by_self_key ON feeds (self_key);
CREATE INDEX feed_addresses_by_feed ON feed_addresses (feed_id);
CREATE INDEX feed_entries_by_feed ON feed_entries (feed_id, posted_at);
CREATE INDEX feed_entries_by_time ON feed_entries (posted_at);
CREATE INDEX feed_outcomes_by_time ON feed_outcomes (tried_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('workers',2);
INSERT INTO "sqlite_sequence" VALUES('frontier',2);
INSERT INTO "sqlite_sequence" VALUES('alert_runs',2);
INSERT INTO "sqlite_sequence" VALUES('alert_messages',1);
COMMIT;
