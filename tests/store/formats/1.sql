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
INSERT INTO "audit" VALUES(1,1,'507ce1a55c66b313feaeb093e712d514df97b5c2215d0d381e86a16fd5308825','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["03833707911bda103bb5bda29c28e1b5", "b83f0ea47634bae4c2c15276ff1ff9b7"]]');
INSERT INTO "audit" VALUES(2,1,'f9732f5f54afd8d2bb2d8768f7ca473398eb10fc759c596b03b231325a6fd571','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','507ce1a55c66b313feaeb093e712d514df97b5c2215d0d381e86a16fd5308825','[["6c32e410b361f0421615dd40f045d38e", "92b8f56256c9f89bc5675a2499b76cb8"]]');
INSERT INTO "audit" VALUES(3,1,'cb8cfa57ff593492929bee3358d2e494515755634d2de8372b2e5a3d9fd9062e','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f9732f5f54afd8d2bb2d8768f7ca473398eb10fc759c596b03b231325a6fd571','[["0f795e305ffd38686ad9a75c254a34c2", "efe31998f44de3af6a607602c8865140"]]');
INSERT INTO "audit" VALUES(4,1,'e9edeeda130eba6e70c9aabc1225839a09429df4828169accdcefcfa20e7abe3','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','cb8cfa57ff593492929bee3358d2e494515755634d2de8372b2e5a3d9fd9062e','[["fd9f84f2ad4016d6a09f35fbffcc3cd0", "c5712227c98d3636e5a2b0cc1a09d89e"]]');
INSERT INTO "audit" VALUES(5,1,'da68101afc72b7918f68db42a5864de58544d7d659fd4c3012132f9566af448e','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e9edeeda130eba6e70c9aabc1225839a09429df4828169accdcefcfa20e7abe3','[]');
INSERT INTO "audit" VALUES(6,1,'c2b71c0bfaa53a7bf3d743eb9b2ec64ded05da6de044042b517064d5125af3ce','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','da68101afc72b7918f68db42a5864de58544d7d659fd4c3012132f9566af448e','[]');
INSERT INTO "audit" VALUES(7,1,'12060ccf0d8a291f31d9497cbe282ebe9729cd6ce3da015840a883f6e1a6db81','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','c2b71c0bfaa53a7bf3d743eb9b2ec64ded05da6de044042b517064d5125af3ce','[["722cfb044533f5391d4aecaaeed96ec7", "d8ea95e531319d4c97dd3fe74be9bc1d"]]');
INSERT INTO "audit" VALUES(8,1,'10649a21be9d59b1c2fa4411f0e8846e8ffcedf2474e3607ce1e74110692a2a8','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','12060ccf0d8a291f31d9497cbe282ebe9729cd6ce3da015840a883f6e1a6db81','[]');
INSERT INTO "audit" VALUES(9,1,'f742bc31a856b90ed62c9c66930fb8b3624de758ac356cf2ffa053d2f4b0298b','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','10649a21be9d59b1c2fa4411f0e8846e8ffcedf2474e3607ce1e74110692a2a8','[["1fc75ebef51bcc399d214568e8813a22", "e0ca504400537a50fb667086fb597c2b"]]');
INSERT INTO "audit" VALUES(10,1,'8bc90bd6da49702ab1ab8a1f0eff4a544eaf972394cb152e1e1a1adb53dae4e2','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f742bc31a856b90ed62c9c66930fb8b3624de758ac356cf2ffa053d2f4b0298b','[["1fc75ebef51bcc399d214568e8813a22", "e0ca504400537a50fb667086fb597c2b"]]');
INSERT INTO "audit" VALUES(11,1,'f166092ddaeb57029fe3d3f07582c618fbf4d72b292ae9e9624e4f79704836ae','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','8bc90bd6da49702ab1ab8a1f0eff4a544eaf972394cb152e1e1a1adb53dae4e2','[["fc1d0b7ae64173608afbbf433a014459", "26676ffe045f1299beb0afdeea53636a"]]');
INSERT INTO "audit" VALUES(12,1,'6b51b53c471a878abb6abfbb3c259c149cac5377a4bf4444784ed061eebd622e','quarantine','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','f166092ddaeb57029fe3d3f07582c618fbf4d72b292ae9e9624e4f79704836ae','[["fc1d0b7ae64173608afbbf433a014459", "26676ffe045f1299beb0afdeea53636a"]]');
INSERT INTO "audit" VALUES(13,1,'fda6124744c8c0623b5741887c3ef249eab93cc41a21958baba5fcee0739cb80','write','user',NULL,'{"changed": {"entity_rules": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','6b51b53c471a878abb6abfbb3c259c149cac5377a4bf4444784ed061eebd622e','[]');
INSERT INTO "audit" VALUES(14,1,'1e4a8c7477fd59f3063ee924275311b419d173660e69e66afdc4366b8cfc3773','trust','user',NULL,'{"level": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','fda6124744c8c0623b5741887c3ef249eab93cc41a21958baba5fcee0739cb80','[]');
INSERT INTO "audit" VALUES(15,1,'8e96dc359e569b0aaf3b82e2bfdb85fbc503ccf3e2e6538b596c116b94715521','write','user',NULL,'{"changed": {"attention": 1, "bonds": 1, "retentions": 2, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1e4a8c7477fd59f3063ee924275311b419d173660e69e66afdc4366b8cfc3773','[]');
INSERT INTO "audit" VALUES(16,1,'1828f352bc3b51548cf23b38bc6407f2877bdbbea4b2fe7d52ff8ada9bd6e661','write','user',NULL,'{"changed": {"retentions": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','8e96dc359e569b0aaf3b82e2bfdb85fbc503ccf3e2e6538b596c116b94715521','[]');
INSERT INTO "audit" VALUES(17,1,'3c6118ef6ea4a82caf5cc940421ef7c69a2e77dd786a1020aa652d3c4abce026','write','user',NULL,'{"changed": {"messages": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1828f352bc3b51548cf23b38bc6407f2877bdbbea4b2fe7d52ff8ada9bd6e661','[]');
INSERT INTO "audit" VALUES(18,1,'433a2d7b70c1e87b84032d17a85430fb0d0caf0863fb8a12320b5756e75dfde3','chat','user',NULL,'{"outcome": "answered", "support": 0.9416, "min_support": 0.5, "model": "<lambda>", "sentences": {"supported": 1}, "rules": [], "revision": 17, "settings": {"decay": 0.8, "threshold": 0.1, "depth": 2, "rule": "guided", "width": 5, "max_lit": 2000, "agreement": 0.2, "credit": 1.0, "look_alike": 0.25, "asked_name": 0.6, "dense_weight": 0.6, "name_boost": 0.4, "name_floor": 0.9, "phrase_boost": 0.4, "sharpness": 3.0, "other_speaker": 0.5, "turn_length": 0.5, "first_turn": 0.5, "asking_turn": 0.7, "superseded": 0.3, "confine": false, "focus_energy": 0.6, "focus_radius": 2, "k": 5, "budget": null, "mmr_lambda": 1.0, "drop_duplicates": true, "use_gate": true, "use_aliases": true, "use_entities": true, "use_shared_mentions": true, "use_openings": true, "use_lower_case_names": true, "use_partial_names": true, "use_rare_words": true, "use_synapses": true, "use_hyperedges": true, "use_dialogue": true, "min_confidence": 0.0, "use_firewall": true, "use_trust": true, "max_energy": 1000.0, "max_context": 32000, "activation": 0.06, "trace_strength": 0.04, "forgetting": 0.4, "importance_weight": 0.4, "reward_weight": 1.0, "pinned": 1.5, "archived": 0.2, "heat": 0.1, "spring": 0.3, "use_learning": true, "use_hebbian": true, "use_rehearsal": true, "use_learned_groups": true, "use_causes": true, "use_working_memory": true, "learning_rate": 0.3, "link_after": 3, "max_learned_degree": 16, "rehearsal": 0.3, "group_after": 5, "cause_after": 3, "causal_window": 3600.0, "diffusion": 1.0, "energy_budget": 10.0, "working_fade": 0.15, "core_fade": 0.005, "transfer": 0.08, "replay_share": 0.3, "replay_boost": 0.01, "promote_at": 0.25, "demote_at": 0.05, "archive_at": 0.15, "archive_below": 0.01, "recency_exponent": 0.5, "spacing": 0.5, "reward_size": 0.15, "downscale_factor": 0.95, "chunk_size": 200}}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','3c6118ef6ea4a82caf5cc940421ef7c69a2e77dd786a1020aa652d3c4abce026','[["0f795e305ffd38686ad9a75c254a34c2", "efe31998f44de3af6a607602c8865140"], ["03833707911bda103bb5bda29c28e1b5", "b83f0ea47634bae4c2c15276ff1ff9b7"], ["fd9f84f2ad4016d6a09f35fbffcc3cd0", "c5712227c98d3636e5a2b0cc1a09d89e"], ["6c32e410b361f0421615dd40f045d38e", "92b8f56256c9f89bc5675a2499b76cb8"]]');
INSERT INTO "audit" VALUES(19,1,'29d3477ecb04c77c9722ae2eef7eb2cdf50a131cd8c7e31385d9c2985e89e453','write','user',NULL,'{"changed": {"messages": 2}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','433a2d7b70c1e87b84032d17a85430fb0d0caf0863fb8a12320b5756e75dfde3','[]');
INSERT INTO "audit" VALUES(20,1,'dde6f3b3c92b872acecc9981167dc27052d71ef100d3413eadcb819fbffc482c','write','user',NULL,'{"changed": {"attention": 1, "bonds": 2, "retentions": 1, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','29d3477ecb04c77c9722ae2eef7eb2cdf50a131cd8c7e31385d9c2985e89e453','[]');
INSERT INTO "audit" VALUES(21,1,'5d79a7c21fee66b56facb2fca5e3d6e7ac77073dd0f458463b2d9e7f1fbe86b1','write','user',NULL,'{"changed": {"attention": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','dde6f3b3c92b872acecc9981167dc27052d71ef100d3413eadcb819fbffc482c','[]');
INSERT INTO "audit" VALUES(22,1,'e9d764c28e1fadb3572ef21fa5456287fecd434c4920a2266b277037b07f6bd8','plan','user',NULL,'{"tools": ["create_project"], "model": null, "user": "ilse", "task": "3b067948b9f4d213"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5d79a7c21fee66b56facb2fca5e3d6e7ac77073dd0f458463b2d9e7f1fbe86b1','[["0f795e305ffd38686ad9a75c254a34c2", "efe31998f44de3af6a607602c8865140"], ["03833707911bda103bb5bda29c28e1b5", "b83f0ea47634bae4c2c15276ff1ff9b7"], ["fd9f84f2ad4016d6a09f35fbffcc3cd0", "c5712227c98d3636e5a2b0cc1a09d89e"]]');
INSERT INTO "audit" VALUES(23,1,'937027cc3c33e6d223744900a5beecf05bf4d065860aabc7efc723bde4722805','ticket','user',NULL,'{"step": 1, "tool": "create_project", "outcome": "issued", "ticket": "e6187a3b4df3e3da2c90c7ca23f8a2dc", "user": "ilse", "task": "3b067948b9f4d213"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e9d764c28e1fadb3572ef21fa5456287fecd434c4920a2266b277037b07f6bd8','[["0f795e305ffd38686ad9a75c254a34c2", "efe31998f44de3af6a607602c8865140"], ["03833707911bda103bb5bda29c28e1b5", "b83f0ea47634bae4c2c15276ff1ff9b7"], ["fd9f84f2ad4016d6a09f35fbffcc3cd0", "c5712227c98d3636e5a2b0cc1a09d89e"]]');
INSERT INTO "audit" VALUES(24,2,'05090af2ee26df1a850867ca68f0218093973b06a2f994193c9e747a19215074','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["5a21872ce081fd337907d12e3f2ecbc0", "c952e1b2c8491bf5ae78c95ee8964c66"]]');
INSERT INTO "audit" VALUES(25,2,'eb2b290338758320196db89236d82a5718d21df3dc0082ea887752da7c0ac4f1','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','05090af2ee26df1a850867ca68f0218093973b06a2f994193c9e747a19215074','[["4df50c7b6b8dedc0059842a4707a5c5d", "000ea75420e0adec32ccf0bbb1ae1abb"]]');
INSERT INTO "audit" VALUES(26,2,'29df1c4a755cf536f0f364a2520063bdedc4ea49a7ea98686057593173fa693c','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','eb2b290338758320196db89236d82a5718d21df3dc0082ea887752da7c0ac4f1','[["eba38ec9d34f44349e1934bc27f8c49e", "b7067104758dae0ea1d3b7b11943f444"]]');
INSERT INTO "audit" VALUES(27,2,'17e9b76311e6802171a13e262e2a77ae7fef079a713d5e58e78e628dbe2c562c','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','29df1c4a755cf536f0f364a2520063bdedc4ea49a7ea98686057593173fa693c','[["3725deaed29d07b685f287cee45223b8", "ac0c84befcc10056a883f1ef89496ad3"]]');
INSERT INTO "audit" VALUES(28,2,'43d128ee35233fd3707d4f608e9f4b2069ca1350c7dd8c35e82585c9d438e907','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','17e9b76311e6802171a13e262e2a77ae7fef079a713d5e58e78e628dbe2c562c','[]');
INSERT INTO "audit" VALUES(29,2,'b9800104b1c929a43b81ba8783f30310e1ab38a1f1a6a7aefd0eb7edfdf88621','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','43d128ee35233fd3707d4f608e9f4b2069ca1350c7dd8c35e82585c9d438e907','[]');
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
INSERT INTO "changes" VALUES(1,1,'stamp',5216402639315560671);
INSERT INTO "changes" VALUES(1,2,'nodes',2);
INSERT INTO "changes" VALUES(1,2,'stamp',3694684450344910334);
INSERT INTO "changes" VALUES(1,3,'nodes',3);
INSERT INTO "changes" VALUES(1,3,'stamp',6565621490885067902);
INSERT INTO "changes" VALUES(1,3,'synapses',1);
INSERT INTO "changes" VALUES(1,4,'nodes',4);
INSERT INTO "changes" VALUES(1,4,'stamp',1608784806766710049);
INSERT INTO "changes" VALUES(1,5,'stamp',3870282713598748426);
INSERT INTO "changes" VALUES(1,5,'synapses',2);
INSERT INTO "changes" VALUES(1,6,'hyperedges',1);
INSERT INTO "changes" VALUES(1,6,'stamp',7433774500749049595);
INSERT INTO "changes" VALUES(1,7,'nodes',5);
INSERT INTO "changes" VALUES(1,7,'stamp',2562615517018938358);
INSERT INTO "changes" VALUES(1,8,'nodes',5);
INSERT INTO "changes" VALUES(1,8,'stamp',158221024467183458);
INSERT INTO "changes" VALUES(1,9,'nodes',6);
INSERT INTO "changes" VALUES(1,9,'stamp',6038082896749571692);
INSERT INTO "changes" VALUES(1,10,'nodes',6);
INSERT INTO "changes" VALUES(1,10,'stamp',4924683606667355209);
INSERT INTO "changes" VALUES(1,11,'nodes',7);
INSERT INTO "changes" VALUES(1,11,'stamp',3069584895018055231);
INSERT INTO "changes" VALUES(1,12,'screenings',1);
INSERT INTO "changes" VALUES(1,12,'stamp',2325386751603477104);
INSERT INTO "changes" VALUES(1,13,'entity_rules',1);
INSERT INTO "changes" VALUES(1,13,'stamp',5373293222011079017);
INSERT INTO "changes" VALUES(1,14,'preferences',1);
INSERT INTO "changes" VALUES(1,14,'stamp',1233513648463149362);
INSERT INTO "changes" VALUES(1,15,'attention',1);
INSERT INTO "changes" VALUES(1,15,'bonds',1);
INSERT INTO "changes" VALUES(1,15,'retentions',1);
INSERT INTO "changes" VALUES(1,15,'retentions',2);
INSERT INTO "changes" VALUES(1,15,'stamp',6070950018365551981);
INSERT INTO "changes" VALUES(1,15,'turns',1);
INSERT INTO "changes" VALUES(1,16,'retentions',1);
INSERT INTO "changes" VALUES(1,16,'stamp',7629630760746035802);
INSERT INTO "changes" VALUES(1,17,'messages',1);
INSERT INTO "changes" VALUES(1,17,'stamp',2297527118913903041);
INSERT INTO "changes" VALUES(1,18,'messages',1);
INSERT INTO "changes" VALUES(1,18,'messages',2);
INSERT INTO "changes" VALUES(1,18,'stamp',6772776129957679767);
INSERT INTO "changes" VALUES(1,19,'attention',1);
INSERT INTO "changes" VALUES(1,19,'bonds',2);
INSERT INTO "changes" VALUES(1,19,'bonds',3);
INSERT INTO "changes" VALUES(1,19,'retentions',3);
INSERT INTO "changes" VALUES(1,19,'stamp',1801841371511447924);
INSERT INTO "changes" VALUES(1,19,'turns',2);
INSERT INTO "changes" VALUES(1,20,'attention',1);
INSERT INTO "changes" VALUES(1,20,'stamp',8576291319492311728);
INSERT INTO "changes" VALUES(2,1,'nodes',8);
INSERT INTO "changes" VALUES(2,1,'stamp',5225633426076269719);
INSERT INTO "changes" VALUES(2,2,'nodes',9);
INSERT INTO "changes" VALUES(2,2,'stamp',647755739675858783);
INSERT INTO "changes" VALUES(2,3,'nodes',10);
INSERT INTO "changes" VALUES(2,3,'stamp',4451681095294552062);
INSERT INTO "changes" VALUES(2,3,'synapses',3);
INSERT INTO "changes" VALUES(2,4,'nodes',11);
INSERT INTO "changes" VALUES(2,4,'stamp',7221713230939652248);
INSERT INTO "changes" VALUES(2,5,'stamp',370923582298348552);
INSERT INTO "changes" VALUES(2,5,'synapses',4);
INSERT INTO "changes" VALUES(2,6,'hyperedges',2);
INSERT INTO "changes" VALUES(2,6,'stamp',412487913619497495);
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
INSERT INTO "nodes" VALUES(1,1,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'D6C6E1F4A7F15076147AAB98AD677115');
INSERT INTO "nodes" VALUES(2,1,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'2190066060A6CD9F141AF2E8246D8DBD');
INSERT INTO "nodes" VALUES(3,1,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'73E2EBC7BD751D47E8670AAA32F358BE');
INSERT INTO "nodes" VALUES(4,1,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'DA32FADD22C9A70E1B9BEB9642E3C389');
INSERT INTO "nodes" VALUES(6,1,'tide','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The tide table hangs by the door.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'4EB8A31C98AC69772CB1C07DCBFFCF4E');
INSERT INTO "nodes" VALUES(7,1,'rumour','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The quay is closed for good.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'642F79EFBFF131E3B267259023FA1386');
INSERT INTO "nodes" VALUES(8,2,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'2CA2A213BC1E1D58094E0C9120D4D86A');
INSERT INTO "nodes" VALUES(9,2,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'E8D6281D7513B2B4A30D0C397F0F9DB3');
INSERT INTO "nodes" VALUES(10,2,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'8A0CDF5642DDF856FB1BFD00550C62D2');
INSERT INTO "nodes" VALUES(11,2,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'1567D36E08D40B6E8631326B3245C00A');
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
INSERT INTO "tasks" VALUES(1,1,'3b067948b9f4d213','ilse','waiting','{"id": "3b067948b9f4d213", "user": "ilse", "place": "3df557f6ad119e058a287d9837d691882a821df631a4e7e6106ce561eef4d7aa", "goal": "Plan the repairs", "steps": [{"tool": "create_project", "arguments": {"name": "Repairs", "description": "", "members": []}, "reason": "", "rule": "gate", "impact": "Creates the project ''Repairs''.", "diff": "", "status": "waiting", "output": null, "error": null}], "seconds_left": 300.0, "due": 1780272330.0, "model": null, "evidence": ["noon", "ferry", "ropes"], "drew_on": ["noon", "ferry", "ropes"], "notes": ["wb:note:b51d79bf5b2a0601", "wb:note:8bcb0ca3e01fc885"], "position": 0, "basis": "6e2222cdb3aea7c50d80b46cff40dbc8ddafae2e6065332fc93337cf34e8760c", "status": "waiting", "reason": null, "is_erased": false}');
CREATE TABLE tickets (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
        state TEXT NOT NULL,
        expires TEXT NOT NULL,
        seal TEXT NOT NULL
    );
INSERT INTO "tickets" VALUES(1,1,'e6187a3b4df3e3da2c90c7ca23f8a2dc','3b067948b9f4d213','pending','2026-06-01T00:15:00+00:00','a64a991f44d3de2328b3a1ef6a70239e3ef7ac0d1263cd312ba5f3bcf43b83e5');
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
INSERT INTO "workspaces" VALUES(1,'words',20,'937027cc3c33e6d223744900a5beecf05bf4d065860aabc7efc723bde4722805',NULL,0);
INSERT INTO "workspaces" VALUES(2,'vectors',6,'b9800104b1c929a43b81ba8783f30310e1ab38a1f1a6a7aefd0eb7edfdf88621','vowels',1);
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
