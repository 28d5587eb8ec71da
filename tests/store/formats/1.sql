PRAGMA application_id = 1396917591;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE attention (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        started TEXT,
        turns INTEGER NOT NULL,
        phase TEXT NOT NULL,
        held TEXT NOT NULL,
        heat TEXT NOT NULL,
        heated TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "attention" VALUES(1,1,'attention','attention','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',2,'explore','["noon"]','[["noon", 0.9829262915010153], ["ferry", 0.8576251660040609], ["ropes", 0.8576251660040609]]','2026-06-01T00:00:00+00:00');
CREATE TABLE audit (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        at TEXT NOT NULL,
        previous TEXT NOT NULL,
        passages TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "audit" VALUES(1,1,'06e3d8c2e8ec98901dede7a4527df9ce9615fbeb45fd5176316004aaf865a0cb','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["9e0e0fec99f849b1c8850b80b997b578", "d1c2e7021fe9555186ee44ffa2b5ce63"]]');
INSERT INTO "audit" VALUES(2,1,'02a8186991ba13492252304192803781ae90fb256c32d2ec85e6d9ef76493c6b','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','06e3d8c2e8ec98901dede7a4527df9ce9615fbeb45fd5176316004aaf865a0cb','[["414337737d1333e2fabe8b1f676a5d00", "0c6acb5bbaabe25396ff52289c5f46c8"]]');
INSERT INTO "audit" VALUES(3,1,'5b7dd9b549fe5151d6d35b373eea0e1be6477c6325547516fa6c7188972b757b','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','02a8186991ba13492252304192803781ae90fb256c32d2ec85e6d9ef76493c6b','[["b2de2a0daf70dc548944af2a86607bce", "dfa3a622b695fc704c3168a1e4c982ad"]]');
INSERT INTO "audit" VALUES(4,1,'e0800a12fd00590688c238df74e6f9f83de8da1f8c1c118c9331b17fd53d2427','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5b7dd9b549fe5151d6d35b373eea0e1be6477c6325547516fa6c7188972b757b','[["c2b542730858fd0b13589caa99d06e64", "06edb9c3429c1a11c150c567da9ac7fa"]]');
INSERT INTO "audit" VALUES(5,1,'e64dd60df03aba7e37373c7ffceed21341fbb8f8fe12a4246bfbfa6f58a508bc','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e0800a12fd00590688c238df74e6f9f83de8da1f8c1c118c9331b17fd53d2427','[]');
INSERT INTO "audit" VALUES(6,1,'552ca831614b4a4e07077844796e5876f0fb1d6250544af663ac3711669e24e6','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e64dd60df03aba7e37373c7ffceed21341fbb8f8fe12a4246bfbfa6f58a508bc','[]');
INSERT INTO "audit" VALUES(7,1,'8ffa18235c20485f9fa455224c94d15bf4538e036d97579f285d6ec37b11b7ac','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','552ca831614b4a4e07077844796e5876f0fb1d6250544af663ac3711669e24e6','[["4d1920659249e7dc26a5fdb4fb1edcfa", "c637de2ed96b83cb5531a3748edda9a5"]]');
INSERT INTO "audit" VALUES(8,1,'b16fe3934e6c0eb5eaefa4854f67c579e57e02c6dade7afe716af2b643fede46','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','8ffa18235c20485f9fa455224c94d15bf4538e036d97579f285d6ec37b11b7ac','[]');
INSERT INTO "audit" VALUES(9,1,'748c74cd07325011a94af52b0956467d381b9cfefc3a8096bcdfe98fb797f560','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b16fe3934e6c0eb5eaefa4854f67c579e57e02c6dade7afe716af2b643fede46','[["34ca839a6429f36ba8bf3ddaf97e85c8", "6c84998d0c06b2d6a4b57c5a8f6d353f"]]');
INSERT INTO "audit" VALUES(10,1,'beee166d8bef95a7c8697ae226bf5dde91b67008c6c3d83dfbf6466f85ff638e','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','748c74cd07325011a94af52b0956467d381b9cfefc3a8096bcdfe98fb797f560','[["34ca839a6429f36ba8bf3ddaf97e85c8", "6c84998d0c06b2d6a4b57c5a8f6d353f"]]');
INSERT INTO "audit" VALUES(11,1,'bbce33948c436c56e33ad858cc7e9ad3164f18997a165bae48d98739a998c6a7','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','beee166d8bef95a7c8697ae226bf5dde91b67008c6c3d83dfbf6466f85ff638e','[["1d913d62c4bbd8ca2c41c6c3e864a6bb", "2487bcb3bef62a4a802f15c522f3eece"]]');
INSERT INTO "audit" VALUES(12,1,'df7f6758efaf924767c96ef7ffe3eba2cbc52a617396ff1b4035bb11868e8226','quarantine','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','bbce33948c436c56e33ad858cc7e9ad3164f18997a165bae48d98739a998c6a7','[["1d913d62c4bbd8ca2c41c6c3e864a6bb", "2487bcb3bef62a4a802f15c522f3eece"]]');
INSERT INTO "audit" VALUES(13,1,'273edb2f4949ba9bd7ed6476cef63e34f597503a0717357cee066dfe4adc5ceb','write','user',NULL,'{"changed": {"entity_rules": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','df7f6758efaf924767c96ef7ffe3eba2cbc52a617396ff1b4035bb11868e8226','[]');
INSERT INTO "audit" VALUES(14,1,'8715de629c09371169492e53a4ee50aa4538a25306182d2ddacc845387e2be67','trust','user',NULL,'{"level": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','273edb2f4949ba9bd7ed6476cef63e34f597503a0717357cee066dfe4adc5ceb','[]');
INSERT INTO "audit" VALUES(15,1,'f287bbb0f23887ec70daa94cae332b54bb6c21478503f260f8a04a1bbda30663','write','user',NULL,'{"changed": {"attention": 1, "bonds": 1, "retentions": 2, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','8715de629c09371169492e53a4ee50aa4538a25306182d2ddacc845387e2be67','[]');
INSERT INTO "audit" VALUES(16,1,'970e49cd7ad2bf39d9eb90f1563fbcccc84c775b870d369a8bb4287fe4ef94dc','write','user',NULL,'{"changed": {"retentions": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f287bbb0f23887ec70daa94cae332b54bb6c21478503f260f8a04a1bbda30663','[]');
INSERT INTO "audit" VALUES(17,1,'18e9e30dc24fe8d3bfa7b18e4009ecb89db8db486003747b56af639b08aba6f6','write','user',NULL,'{"changed": {"messages": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','970e49cd7ad2bf39d9eb90f1563fbcccc84c775b870d369a8bb4287fe4ef94dc','[]');
INSERT INTO "audit" VALUES(18,1,'a12f405be17ab17488fa2e84ef793a1c583c079236bbf15ebd72b55331c6956e','chat','user',NULL,'{"outcome": "answered", "support": 0.9416, "min_support": 0.5, "model": "<lambda>", "sentences": {"supported": 1}, "rules": [], "revision": 17, "settings": {"decay": 0.8, "threshold": 0.1, "depth": 2, "rule": "guided", "width": 5, "max_lit": 2000, "agreement": 0.2, "credit": 1.0, "look_alike": 0.25, "asked_name": 0.6, "dense_weight": 0.6, "name_boost": 0.4, "name_floor": 0.9, "phrase_boost": 0.4, "sharpness": 3.0, "other_speaker": 0.5, "turn_length": 0.5, "first_turn": 0.5, "asking_turn": 0.7, "superseded": 0.3, "confine": false, "focus_energy": 0.6, "focus_radius": 2, "k": 5, "budget": null, "mmr_lambda": 1.0, "drop_duplicates": true, "use_gate": true, "use_aliases": true, "use_entities": true, "use_shared_mentions": true, "use_openings": true, "use_lower_case_names": true, "use_partial_names": true, "use_rare_words": true, "use_synapses": true, "use_hyperedges": true, "use_dialogue": true, "min_confidence": 0.0, "use_firewall": true, "use_trust": true, "max_energy": 1000.0, "max_context": 32000, "activation": 0.06, "trace_strength": 0.04, "forgetting": 0.4, "importance_weight": 0.4, "reward_weight": 1.0, "pinned": 1.5, "archived": 0.2, "heat": 0.1, "spring": 0.3, "use_learning": true, "use_hebbian": true, "use_rehearsal": true, "use_learned_groups": true, "use_causes": true, "use_working_memory": true, "learning_rate": 0.3, "link_after": 3, "max_learned_degree": 16, "rehearsal": 0.3, "group_after": 5, "cause_after": 3, "causal_window": 3600.0, "diffusion": 1.0, "energy_budget": 10.0, "working_fade": 0.15, "core_fade": 0.005, "transfer": 0.08, "replay_share": 0.3, "replay_boost": 0.01, "promote_at": 0.25, "demote_at": 0.05, "archive_at": 0.15, "archive_below": 0.01, "recency_exponent": 0.5, "spacing": 0.5, "reward_size": 0.15, "downscale_factor": 0.95, "chunk_size": 200}}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','18e9e30dc24fe8d3bfa7b18e4009ecb89db8db486003747b56af639b08aba6f6','[["b2de2a0daf70dc548944af2a86607bce", "dfa3a622b695fc704c3168a1e4c982ad"], ["9e0e0fec99f849b1c8850b80b997b578", "d1c2e7021fe9555186ee44ffa2b5ce63"], ["c2b542730858fd0b13589caa99d06e64", "06edb9c3429c1a11c150c567da9ac7fa"], ["414337737d1333e2fabe8b1f676a5d00", "0c6acb5bbaabe25396ff52289c5f46c8"]]');
INSERT INTO "audit" VALUES(19,1,'5639fbf0633cbf68477772ab389296170d9ebff69fedafc51b9a72f2195be0f7','write','user',NULL,'{"changed": {"messages": 2}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','a12f405be17ab17488fa2e84ef793a1c583c079236bbf15ebd72b55331c6956e','[]');
INSERT INTO "audit" VALUES(20,1,'a2912eebdc88c4f16aee2aafb8e22a759fae8a99cf9ec1ce60b6d0d05c3f6cda','write','user',NULL,'{"changed": {"attention": 1, "bonds": 2, "retentions": 1, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5639fbf0633cbf68477772ab389296170d9ebff69fedafc51b9a72f2195be0f7','[]');
INSERT INTO "audit" VALUES(21,1,'98d70dca67683e1cfc0ef83568154ddf28ff40d33d503e6e7961c9cb6d4ac568','write','user',NULL,'{"changed": {"attention": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','a2912eebdc88c4f16aee2aafb8e22a759fae8a99cf9ec1ce60b6d0d05c3f6cda','[]');
INSERT INTO "audit" VALUES(22,1,'2ff066414dd565e4888b8f38ed0e4cb7f6385cc165d7e48fb340b501d6846f16','plan','user',NULL,'{"tools": ["create_project"], "model": null, "user": "ilse", "task": "29d1c767b02454f5"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','98d70dca67683e1cfc0ef83568154ddf28ff40d33d503e6e7961c9cb6d4ac568','[["b2de2a0daf70dc548944af2a86607bce", "dfa3a622b695fc704c3168a1e4c982ad"], ["9e0e0fec99f849b1c8850b80b997b578", "d1c2e7021fe9555186ee44ffa2b5ce63"], ["c2b542730858fd0b13589caa99d06e64", "06edb9c3429c1a11c150c567da9ac7fa"]]');
INSERT INTO "audit" VALUES(23,1,'18c14c83e16a4ef47f6f9bc49e36366b2dac8dc37bf546b412c07ec012741f4b','ticket','user',NULL,'{"step": 1, "tool": "create_project", "outcome": "issued", "ticket": "c3a34a16cee2cd5849539412384d285c", "user": "ilse", "task": "29d1c767b02454f5"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2ff066414dd565e4888b8f38ed0e4cb7f6385cc165d7e48fb340b501d6846f16','[["b2de2a0daf70dc548944af2a86607bce", "dfa3a622b695fc704c3168a1e4c982ad"], ["9e0e0fec99f849b1c8850b80b997b578", "d1c2e7021fe9555186ee44ffa2b5ce63"], ["c2b542730858fd0b13589caa99d06e64", "06edb9c3429c1a11c150c567da9ac7fa"]]');
INSERT INTO "audit" VALUES(24,2,'8d7a49ac88bebb817b158541fd4ccdb7c01afd5ee0295eee305f4fddb0921c29','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["5b1df79ce92a807b9c398d55e9ca7042", "a079ca410d12292b09d062c77552bb25"]]');
INSERT INTO "audit" VALUES(25,2,'9efd016ccc7713acb21022d62dc5b3e25a68f17483655f871e5cd37c788d67b8','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','8d7a49ac88bebb817b158541fd4ccdb7c01afd5ee0295eee305f4fddb0921c29','[["89702e063b18d681bf5536ffb00cd037", "5ce8b6c3c42f8a38af020d6ffc037635"]]');
INSERT INTO "audit" VALUES(26,2,'07fae026447428e840103d14e091dd5c640f34de61cfdbfd71c9c660e69f2810','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','9efd016ccc7713acb21022d62dc5b3e25a68f17483655f871e5cd37c788d67b8','[["fa4aa69052973c6c559930f252b53c4e", "38132a96e765b7f90e2850fb44dd4312"]]');
INSERT INTO "audit" VALUES(27,2,'6e8f7029f5527670c20a5251ac7e1b81076a60fda64d7260ade084c3a72c5808','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','07fae026447428e840103d14e091dd5c640f34de61cfdbfd71c9c660e69f2810','[["ee51167b02a39ceaadf9f594df4813cb", "8d99e26413f33ac11f267bfda7fbcaa1"]]');
INSERT INTO "audit" VALUES(28,2,'6e3e78632f9dee1e1be65793d4e3ea182b0274389cbe8d410cdba4c41a166b1f','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','6e8f7029f5527670c20a5251ac7e1b81076a60fda64d7260ade084c3a72c5808','[]');
INSERT INTO "audit" VALUES(29,2,'65b62e850cddb1fe6f3f1099b1f421282801e6b63eb8a8c9bb30c6521ceba7d4','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','6e3e78632f9dee1e1be65793d4e3ea182b0274389cbe8d410cdba4c41a166b1f','[]');
CREATE TABLE bonds (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES nodes,
        target INTEGER NOT NULL REFERENCES nodes,
        as_of TEXT NOT NULL,
        touched TEXT NOT NULL,
        day REAL NOT NULL,
        week REAL NOT NULL,
        month REAL NOT NULL,
        coactivations INTEGER NOT NULL,
        is_link INTEGER NOT NULL,
        forward INTEGER NOT NULL,
        backward INTEGER NOT NULL,
        ordered TEXT,
        source_leads INTEGER NOT NULL,
        target_leads INTEGER NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "bonds" VALUES(1,1,'wb:bond:7a4edf5ce9ebd2c2','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.000524235189575311,4.49344448207409600387e-03,6.51982320328350573035e-01,3,1,0,0,NULL,0,0);
INSERT INTO "bonds" VALUES(2,1,'wb:bond:2b856e3d5579ff9c','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,3,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.0,0.0,0.0,0,0,1,0,'2026-06-01T00:00:00+00:00',0,0);
INSERT INTO "bonds" VALUES(3,1,'wb:bond:97ca1c7ec7d6d357','bond','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,4,'2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',0.0,0.0,0.0,0,0,0,1,'2026-06-01T00:00:00+00:00',0,0);
CREATE TABLE changes (
        workspace INTEGER NOT NULL REFERENCES workspaces,
        revision INTEGER NOT NULL,
        record_table TEXT NOT NULL,
        record_key INTEGER NOT NULL,
        PRIMARY KEY (workspace, revision, record_table, record_key)
    ) WITHOUT ROWID;
INSERT INTO "changes" VALUES(1,1,'nodes',1);
INSERT INTO "changes" VALUES(1,2,'nodes',2);
INSERT INTO "changes" VALUES(1,3,'nodes',3);
INSERT INTO "changes" VALUES(1,3,'synapses',1);
INSERT INTO "changes" VALUES(1,4,'nodes',4);
INSERT INTO "changes" VALUES(1,5,'synapses',2);
INSERT INTO "changes" VALUES(1,6,'hyperedges',1);
INSERT INTO "changes" VALUES(1,7,'nodes',5);
INSERT INTO "changes" VALUES(1,8,'nodes',5);
INSERT INTO "changes" VALUES(1,9,'nodes',6);
INSERT INTO "changes" VALUES(1,10,'nodes',6);
INSERT INTO "changes" VALUES(1,11,'nodes',7);
INSERT INTO "changes" VALUES(1,12,'screenings',1);
INSERT INTO "changes" VALUES(1,13,'entity_rules',1);
INSERT INTO "changes" VALUES(1,14,'preferences',1);
INSERT INTO "changes" VALUES(1,15,'attention',1);
INSERT INTO "changes" VALUES(1,15,'bonds',1);
INSERT INTO "changes" VALUES(1,15,'retentions',1);
INSERT INTO "changes" VALUES(1,15,'retentions',2);
INSERT INTO "changes" VALUES(1,15,'turns',1);
INSERT INTO "changes" VALUES(1,16,'retentions',1);
INSERT INTO "changes" VALUES(1,17,'messages',1);
INSERT INTO "changes" VALUES(1,18,'messages',1);
INSERT INTO "changes" VALUES(1,18,'messages',2);
INSERT INTO "changes" VALUES(1,19,'attention',1);
INSERT INTO "changes" VALUES(1,19,'bonds',2);
INSERT INTO "changes" VALUES(1,19,'bonds',3);
INSERT INTO "changes" VALUES(1,19,'retentions',3);
INSERT INTO "changes" VALUES(1,19,'turns',2);
INSERT INTO "changes" VALUES(1,20,'attention',1);
INSERT INTO "changes" VALUES(2,1,'nodes',8);
INSERT INTO "changes" VALUES(2,2,'nodes',9);
INSERT INTO "changes" VALUES(2,3,'nodes',10);
INSERT INTO "changes" VALUES(2,3,'synapses',3);
INSERT INTO "changes" VALUES(2,4,'nodes',11);
INSERT INTO "changes" VALUES(2,5,'synapses',4);
INSERT INTO "changes" VALUES(2,6,'hyperedges',2);
CREATE TABLE entity_rules (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "entity_rules" VALUES(1,1,'wb:rule:146f32901984ebbb','merge','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','the ferrywoman','Ilse Marrow');
CREATE TABLE hyperedges (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        label TEXT NOT NULL,
        weight REAL NOT NULL,
        salience REAL NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "hyperedges" VALUES(1,1,'wb:group:94daf91bf9d2d59a','group','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','crossing',1.0,0.5);
INSERT INTO "hyperedges" VALUES(2,2,'wb:group:94daf91bf9d2d59a','group','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','crossing',1.0,0.5);
CREATE TABLE members (
        hyperedge INTEGER NOT NULL REFERENCES hyperedges ON DELETE CASCADE,
        node INTEGER NOT NULL REFERENCES nodes,
        PRIMARY KEY (hyperedge, node)
    ) WITHOUT ROWID;
INSERT INTO "members" VALUES(1,1);
INSERT INTO "members" VALUES(1,3);
INSERT INTO "members" VALUES(1,4);
INSERT INTO "members" VALUES(2,8);
INSERT INTO "members" VALUES(2,10);
INSERT INTO "members" VALUES(2,11);
CREATE TABLE messages (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        conversation TEXT NOT NULL,
        role TEXT NOT NULL,
        text TEXT NOT NULL,
        at TEXT NOT NULL,
        drew_on TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "messages" VALUES(1,1,'wb:message:044fb304cf93aab3','message','user',NULL,'{"subject": []}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quay','user','When does the ferry leave?','2026-06-01T00:00:00+00:00','["noon", "ferry", "ropes", "dawn"]');
INSERT INTO "messages" VALUES(2,1,'wb:message:044fb304cf93aab3:reply','message','model',NULL,'{"status": "answered", "reason": null, "model": "<lambda>", "blocked_at": null, "sentences": [{"span": [0, 12], "status": "supported", "reason": null, "citations": [{"number": 1, "id": "noon", "title": null, "source": "timetable", "quote": "The ferry leaves at noon.", "supported": true}]}]}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quay','assistant','At noon [1].','2026-06-01T00:00:00+00:00','["noon", "ferry", "ropes", "dawn"]');
CREATE TABLE nodes (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        text TEXT NOT NULL,
        title TEXT,
        source TEXT,
        document TEXT,
        span TEXT,
        links TEXT NOT NULL,
        names TEXT NOT NULL,
        speaker TEXT,
        thread TEXT,
        at TEXT,
        memory_type TEXT,
        importance REAL,
        salt BLOB NOT NULL DEFAULT (randomblob(16)),
        UNIQUE (workspace, id)
    );
INSERT INTO "nodes" VALUES(1,1,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'4A211410DD5DF5B3A10EA0F896837CEB');
INSERT INTO "nodes" VALUES(2,1,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'EC75612F749C53902F831E7FFFD16FD8');
INSERT INTO "nodes" VALUES(3,1,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'3F57520CA4C6340F393CCE005013DDC2');
INSERT INTO "nodes" VALUES(4,1,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'F9AE58AA4BA5A13BBFDC80F779144D90');
INSERT INTO "nodes" VALUES(6,1,'tide','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The tide table hangs by the door.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'98207A5BF037451EBA26FB91ED62219E');
INSERT INTO "nodes" VALUES(7,1,'rumour','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The quay is closed for good.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'EE8A162BD0DDB272EFF42092C0DE9A44');
INSERT INTO "nodes" VALUES(8,2,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'9C04E0C52A79A0DAC33A96B6D4529FF8');
INSERT INTO "nodes" VALUES(9,2,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'39E235182A14DD06F4C09ED19ACC2DC7');
INSERT INTO "nodes" VALUES(10,2,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'91271DF798C443DCEEE27F0BAAABA9EE');
INSERT INTO "nodes" VALUES(11,2,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'E03D62F4E1CA74DE862C05DA7D5ECC33');
CREATE TABLE pending_erasures (key INTEGER PRIMARY KEY AUTOINCREMENT);
INSERT INTO "pending_erasures" VALUES(2);
CREATE TABLE preferences (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "preferences" VALUES(1,1,'trust','preference','user',NULL,'{"timetable": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00');
CREATE TABLE retentions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        as_of TEXT NOT NULL,
        since TEXT NOT NULL,
        refreshed TEXT NOT NULL,
        slept TEXT,
        working REAL NOT NULL,
        core REAL NOT NULL,
        pending REAL NOT NULL,
        peak REAL NOT NULL,
        layer TEXT NOT NULL,
        pinned INTEGER NOT NULL,
        uses TEXT NOT NULL,
        older_uses INTEGER NOT NULL,
        spacing REAL NOT NULL,
        reward REAL NOT NULL,
        leads INTEGER NOT NULL,
        position TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "retentions" VALUES(1,1,'ferry','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',1,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,'[0.18324752046886703, 0.6885657508252768, 0.39698167186394717]');
INSERT INTO "retentions" VALUES(2,1,'ropes','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',0,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,'[-0.3579369150741959, 0.7305900922620997, 0.058448068223715635]');
INSERT INTO "retentions" VALUES(3,1,'noon','retention','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',NULL,1.0,0.0,0.0,0.0,'working',0,'2026-06-01T00:00:00+00:00 2026-06-01T00:00:00+00:00',0,1.0,0.0,1,NULL);
CREATE TABLE retired_vectors (content_hash BLOB PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "retired_vectors" VALUES(X'6F776E3A8EC0BBD2A5FF6647BAD9846A646B4638');
CREATE TABLE screenings (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        state TEXT NOT NULL,
        rules TEXT NOT NULL,
        digest TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "screenings" VALUES(1,1,'rumour','screening','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','quarantined','[]','5b0805199abc0e803dc64cf8b6e3b60a');
CREATE TABLE synapses (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES nodes,
        target INTEGER NOT NULL REFERENCES nodes,
        weight REAL NOT NULL,
        learned_weight REAL NOT NULL,
        directed INTEGER NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "synapses" VALUES(1,1,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,2,1.0,0.0,1);
INSERT INTO "synapses" VALUES(2,1,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,0.5,0.0,1);
INSERT INTO "synapses" VALUES(3,2,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',10,9,1.0,0.0,1);
INSERT INTO "synapses" VALUES(4,2,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',8,11,0.5,0.0,1);
CREATE TABLE tasks (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        user TEXT NOT NULL,
        status TEXT NOT NULL,
        body TEXT NOT NULL
    );
INSERT INTO "tasks" VALUES(1,1,'29d1c767b02454f5','ilse','waiting','{"id": "29d1c767b02454f5", "user": "ilse", "place": "245b8b07cc7ba055649c6c73fcb84d4530406b375f5df646ecbd13016e73aed7", "goal": "Plan the repairs", "steps": [{"tool": "create_project", "arguments": {"name": "Repairs", "description": "", "members": []}, "reason": "", "rule": "gate", "impact": "Creates the project ''Repairs''.", "diff": "", "status": "waiting", "output": null, "error": null}], "seconds_left": 300.0, "due": 1780272330.0, "model": null, "evidence": ["noon", "ferry", "ropes"], "drew_on": ["noon", "ferry", "ropes"], "notes": ["wb:note:182d1d620dbaa5e6", "wb:note:8bcb0ca3e01fc885"], "position": 0, "basis": "6e2222cdb3aea7c50d80b46cff40dbc8ddafae2e6065332fc93337cf34e8760c", "status": "waiting", "reason": null, "is_erased": false}');
CREATE TABLE tickets (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
        state TEXT NOT NULL,
        expires TEXT NOT NULL,
        seal TEXT NOT NULL
    );
INSERT INTO "tickets" VALUES(1,1,'c3a34a16cee2cd5849539412384d285c','29d1c767b02454f5','pending','2026-06-01T00:15:00+00:00','54d4daff736efce4f06dc80a4d3627cb06dfcc9ccddf1bd18d3d2d54de37646c');
CREATE TABLE turns (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        number INTEGER NOT NULL,
        at TEXT NOT NULL,
        used TEXT NOT NULL,
        events TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "turns" VALUES(1,1,'1','turn','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,'2026-06-01T00:00:00+00:00','["ferry", "ropes"]','["ferry", "ropes"]');
INSERT INTO "turns" VALUES(2,1,'2','turn','learned',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',2,'2026-06-01T00:00:00+00:00','["noon"]','["noon"]');
CREATE TABLE vectors (
        node INTEGER PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
        content_hash BLOB NOT NULL,
        vectors BLOB NOT NULL
    );
INSERT INTO "vectors" VALUES(6,X'6F776E3AFB8EDE4563869B9B230FAD36BE8D877E',X'02000000000000000000803F');
INSERT INTO "vectors" VALUES(8,X'FF56FB0EDFC919228569532EE2A070F4',X'0500000048590B3FEB05513F0000000048590B3E48590B3E');
INSERT INTO "vectors" VALUES(9,X'59CA9689AF397C86C98FBD6288A658BB',X'050000009A99193FCDCC4C3F000000000000000000000000');
INSERT INTO "vectors" VALUES(10,X'2BD2BDC6E3CBECC33863698797412AE5',X'05000000EB05D13EEB05513F00000000EB05D13E00000000');
INSERT INTO "vectors" VALUES(11,X'5D584FA4333FC2BBC77C21F5F5FF2E33',X'05000000000000002EF9643F000000002EF9E43E00000000');
CREATE TABLE workspaces (
        key INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        revision INTEGER NOT NULL DEFAULT 0,
        audit_head TEXT NOT NULL DEFAULT '',
        embedder TEXT,
        embedder_is_custom INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "workspaces" VALUES(1,'words',20,'18c14c83e16a4ef47f6f9bc49e36366b2dac8dc37bf546b412c07ec012741f4b',NULL,0);
INSERT INTO "workspaces" VALUES(2,'vectors',6,'65b62e850cddb1fe6f3f1099b1f421282801e6b63eb8a8c9bb30c6521ceba7d4','vowels',1);
CREATE INDEX nodes_by_document ON nodes (workspace, document) WHERE document IS NOT NULL;
CREATE INDEX vectors_by_content ON vectors (content_hash);
CREATE INDEX synapses_by_source ON synapses (source, target);
CREATE INDEX synapses_by_target ON synapses (target);
CREATE INDEX members_by_node ON members (node);
CREATE INDEX nodes_by_file ON nodes (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX synapses_by_file ON synapses (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX hyperedges_by_file ON hyperedges (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX bonds_by_source ON bonds (source);
CREATE INDEX bonds_by_target ON bonds (target);
CREATE INDEX messages_by_conversation ON messages (workspace, conversation, key);
CREATE INDEX audit_in_order ON audit (workspace, key);
CREATE INDEX tickets_by_task ON tickets (task);
CREATE UNIQUE INDEX one_ticket_at_a_time ON tickets (task) WHERE state = 'pending';
CREATE TRIGGER audit_is_kept BEFORE DELETE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
CREATE TRIGGER audit_is_fixed BEFORE UPDATE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('nodes',11);
INSERT INTO "sqlite_sequence" VALUES('audit',29);
INSERT INTO "sqlite_sequence" VALUES('synapses',4);
INSERT INTO "sqlite_sequence" VALUES('hyperedges',2);
INSERT INTO "sqlite_sequence" VALUES('pending_erasures',2);
INSERT INTO "sqlite_sequence" VALUES('screenings',1);
INSERT INTO "sqlite_sequence" VALUES('entity_rules',1);
INSERT INTO "sqlite_sequence" VALUES('preferences',1);
INSERT INTO "sqlite_sequence" VALUES('turns',2);
INSERT INTO "sqlite_sequence" VALUES('retentions',3);
INSERT INTO "sqlite_sequence" VALUES('bonds',3);
INSERT INTO "sqlite_sequence" VALUES('attention',1);
INSERT INTO "sqlite_sequence" VALUES('messages',2);
INSERT INTO "sqlite_sequence" VALUES('tasks',2);
INSERT INTO "sqlite_sequence" VALUES('tickets',1);
COMMIT;
