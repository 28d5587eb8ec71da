PRAGMA application_id = 1396917591;
PRAGMA user_version = 3;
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
INSERT INTO "audit" VALUES(1,1,'5abac9f3bf61d3beacbfa7d6eccded2eeb2cd146e8de3cad134fd885df8c031e','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["5df0fa03f03582a425797f5f537ce6ef", "67f92ec1982b539685fd8588f4df0cc7"]]');
INSERT INTO "audit" VALUES(2,1,'a1a33bb729f66de96a0a7bb731944a23b596d909c03584dba94754e9fa7a85d2','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','5abac9f3bf61d3beacbfa7d6eccded2eeb2cd146e8de3cad134fd885df8c031e','[["1bf1f1a728621f1bfee704979fea0b1c", "0b20169f392b0e1cfef1810b3c93a057"]]');
INSERT INTO "audit" VALUES(3,1,'095a4d220fdfadbcc0444d9508a042e6008cbda064cc6cbf63c2cf338324a1fe','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','a1a33bb729f66de96a0a7bb731944a23b596d909c03584dba94754e9fa7a85d2','[["c03198cfbc82047a23e633bb5efa7cbc", "4dca889b30dbb7409c84e053fe2fb5d1"]]');
INSERT INTO "audit" VALUES(4,1,'4027dd7571eedf21385539c2376ccc527e8364119ec5be38f09335b85ac7e367','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','095a4d220fdfadbcc0444d9508a042e6008cbda064cc6cbf63c2cf338324a1fe','[["1684ea8cbd4355403a271c7b56332ab3", "410ab361e96f1e1e5192bcab7f988ffa"]]');
INSERT INTO "audit" VALUES(5,1,'1ebaefc29b4296b86817b4b7beeb75568ea1e00c94ac1f79830e4a264a1a9fc5','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','4027dd7571eedf21385539c2376ccc527e8364119ec5be38f09335b85ac7e367','[]');
INSERT INTO "audit" VALUES(6,1,'605e02bba3309b71d50d73a78f48ac9baead0c0dd0bd7858b8976076b3c4f062','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1ebaefc29b4296b86817b4b7beeb75568ea1e00c94ac1f79830e4a264a1a9fc5','[]');
INSERT INTO "audit" VALUES(7,1,'d3a97df2fb1a2480649440f72a87d7e39b4ade382e3505205f3b16c0ea4829a9','write','user',NULL,'{"changed": {"files": 1, "nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','605e02bba3309b71d50d73a78f48ac9baead0c0dd0bd7858b8976076b3c4f062','[["0a82e746b2da49d1383b16d89ef3b9e1", "b152055bbc69efe79bbc99607a7adf0d"]]');
INSERT INTO "audit" VALUES(8,1,'e3212df17c50068627d47aaeeafeb94d55a79f17489c97d63eaa71252e28da46','write','user',NULL,'{"changed": {"nodes": 2, "versions": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','d3a97df2fb1a2480649440f72a87d7e39b4ade382e3505205f3b16c0ea4829a9','[["8696a4e445da672fd335ab37b458528a", "54e41be9ee9a33b3695a18682579bf9e"]]');
INSERT INTO "audit" VALUES(9,1,'b51c5dad3bf6526c9672e93013afbb54be1328f32e7f54bf908ccd38ca483e23','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e3212df17c50068627d47aaeeafeb94d55a79f17489c97d63eaa71252e28da46','[["fc056440618db990d614efeeab2515cc", "8c40f9f4b4a002f94a648dd1db437cd7"]]');
INSERT INTO "audit" VALUES(10,1,'ad2cbbd46b2ebda73540fe1001624490bd101770c26ba83c3d62b7a50f059e70','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 1}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','b51c5dad3bf6526c9672e93013afbb54be1328f32e7f54bf908ccd38ca483e23','[]');
INSERT INTO "audit" VALUES(11,1,'681e2ebdaa03bf47cf6b06adf0cfb71a8f87ecc0424d23720dedc9598175700a','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','ad2cbbd46b2ebda73540fe1001624490bd101770c26ba83c3d62b7a50f059e70','[["f0775cd88443397943d1839637c842e7", "eed22489e18ccc8573b6a9c26722cd03"]]');
INSERT INTO "audit" VALUES(12,1,'e62f66dec27dd5c9a5dffbe6111d6893613e76da1e14f194d64f10a9ed15c263','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','681e2ebdaa03bf47cf6b06adf0cfb71a8f87ecc0424d23720dedc9598175700a','[["f0775cd88443397943d1839637c842e7", "eed22489e18ccc8573b6a9c26722cd03"]]');
INSERT INTO "audit" VALUES(13,1,'a7606a9221d1f8130e570f900dd18dd6105801db90e8e0f84c1fc1467c7b174e','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e62f66dec27dd5c9a5dffbe6111d6893613e76da1e14f194d64f10a9ed15c263','[["05b073ecd3e0d7bff65a00544185bdab", "e282b8dc110996cfb8cdadcf4fffb027"]]');
INSERT INTO "audit" VALUES(14,1,'1ff0281190272e5bc148f22d9167df2d8e86b6d850a32935334b031ddb25a665','quarantine','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','a7606a9221d1f8130e570f900dd18dd6105801db90e8e0f84c1fc1467c7b174e','[["05b073ecd3e0d7bff65a00544185bdab", "e282b8dc110996cfb8cdadcf4fffb027"]]');
INSERT INTO "audit" VALUES(15,1,'30ed2a07f6017e1e7bff65de50cd6e730c9030d13d9869293127a1278458ec28','write','user',NULL,'{"changed": {"entity_rules": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1ff0281190272e5bc148f22d9167df2d8e86b6d850a32935334b031ddb25a665','[]');
INSERT INTO "audit" VALUES(16,1,'d2b19f364472ffe2811776408cc394004f25356f10b5e047d6ec247ad1cba13a','trust','user',NULL,'{"level": 0.5}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','30ed2a07f6017e1e7bff65de50cd6e730c9030d13d9869293127a1278458ec28','[]');
INSERT INTO "audit" VALUES(17,1,'590acf3299916fb7510f40996415aaa029e30f5237081035e99d429cd187c02f','write','user',NULL,'{"changed": {"attention": 1, "bonds": 1, "retentions": 2, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','d2b19f364472ffe2811776408cc394004f25356f10b5e047d6ec247ad1cba13a','[]');
INSERT INTO "audit" VALUES(18,1,'2ba79a3bcf20da5a26685b99a74cd0ec31386006814c811754e595d02e3765a6','write','user',NULL,'{"changed": {"retentions": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','590acf3299916fb7510f40996415aaa029e30f5237081035e99d429cd187c02f','[]');
INSERT INTO "audit" VALUES(19,1,'3da1c3df33987d2ee51a510511397d55f2ca94feb4c9802eeef2dcc3f2031c91','write','user',NULL,'{"changed": {"messages": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2ba79a3bcf20da5a26685b99a74cd0ec31386006814c811754e595d02e3765a6','[]');
INSERT INTO "audit" VALUES(20,1,'620f756acd34170e57f126fa6291ce04b1ecaa9e4966da697da92cf40be4df45','chat','user',NULL,'{"outcome": "answered", "support": 0.9416, "min_support": 0.5, "model": "<lambda>", "sentences": {"supported": 1}, "rules": [], "revision": 19, "settings": {"decay": 0.8, "threshold": 0.1, "depth": 2, "rule": "guided", "width": 5, "max_lit": 2000, "agreement": 0.2, "credit": 1.0, "look_alike": 0.25, "asked_name": 0.6, "dense_weight": 0.6, "name_boost": 0.4, "name_floor": 0.9, "phrase_boost": 0.4, "sharpness": 3.0, "other_speaker": 0.5, "turn_length": 0.5, "first_turn": 0.5, "asking_turn": 0.7, "aside": 0.4, "superseded": 0.3, "rerank": null, "confine": false, "focus_energy": 0.6, "focus_radius": 2, "k": 5, "budget": null, "mmr_lambda": 1.0, "drop_duplicates": true, "use_gate": true, "use_aliases": true, "use_entities": true, "use_shared_mentions": true, "use_openings": true, "use_lower_case_names": true, "use_partial_names": true, "use_rare_words": true, "use_synapses": true, "use_hyperedges": true, "use_dialogue": true, "use_time": true, "min_confidence": 0.0, "use_firewall": true, "use_trust": true, "trust_weight": 0.0, "max_energy": 1000.0, "max_context": 32000, "activation": 0.06, "trace_strength": 0.04, "forgetting": 0.4, "importance_weight": 0.4, "reward_weight": 1.0, "pinned": 1.5, "archived": 0.2, "heat": 0.1, "spring": 0.3, "use_learning": true, "use_hebbian": true, "use_rehearsal": true, "use_learned_groups": true, "use_causes": true, "use_working_memory": true, "learning_rate": 0.3, "link_after": 3, "max_learned_degree": 16, "rehearsal": 0.3, "group_after": 5, "cause_after": 3, "causal_window": 3600.0, "diffusion": 1.0, "energy_budget": 10.0, "working_fade": 0.15, "core_fade": 0.005, "transfer": 0.08, "replay_share": 0.3, "replay_boost": 0.01, "promote_at": 0.25, "demote_at": 0.05, "archive_at": 0.15, "archive_below": 0.01, "recency_exponent": 0.5, "spacing": 0.5, "reward_size": 0.15, "downscale_factor": 0.95, "chunk_size": 200}}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','3da1c3df33987d2ee51a510511397d55f2ca94feb4c9802eeef2dcc3f2031c91','[["c03198cfbc82047a23e633bb5efa7cbc", "4dca889b30dbb7409c84e053fe2fb5d1"], ["5df0fa03f03582a425797f5f537ce6ef", "67f92ec1982b539685fd8588f4df0cc7"], ["1684ea8cbd4355403a271c7b56332ab3", "410ab361e96f1e1e5192bcab7f988ffa"], ["1bf1f1a728621f1bfee704979fea0b1c", "0b20169f392b0e1cfef1810b3c93a057"]]');
INSERT INTO "audit" VALUES(21,1,'8619bce76fffa16abb53e926699dc27fdecd7378e6ef2d71f64f07f641590d71','write','user',NULL,'{"changed": {"messages": 2}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','620f756acd34170e57f126fa6291ce04b1ecaa9e4966da697da92cf40be4df45','[]');
INSERT INTO "audit" VALUES(22,1,'62e1a9461dbca81682ca1d0a71b8b5db5e36736f90a85454e4914ba4e3cff536','write','user',NULL,'{"changed": {"attention": 1, "bonds": 2, "retentions": 1, "turns": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','8619bce76fffa16abb53e926699dc27fdecd7378e6ef2d71f64f07f641590d71','[]');
INSERT INTO "audit" VALUES(23,1,'e2e69fb1d144445d79e8ac42ad4574a9fd857a4a47b0085a2404ab10b9e42b1c','write','user',NULL,'{"changed": {"attention": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','62e1a9461dbca81682ca1d0a71b8b5db5e36736f90a85454e4914ba4e3cff536','[]');
INSERT INTO "audit" VALUES(24,1,'336c75e0b2d883af4033f8d2e38695d34a32470c7e4200c5ed1c35be01fe151d','plan','user',NULL,'{"tools": ["create_project"], "model": null, "user": "ilse", "task": "8cccbc24943d94ce"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e2e69fb1d144445d79e8ac42ad4574a9fd857a4a47b0085a2404ab10b9e42b1c','[["c03198cfbc82047a23e633bb5efa7cbc", "4dca889b30dbb7409c84e053fe2fb5d1"], ["5df0fa03f03582a425797f5f537ce6ef", "67f92ec1982b539685fd8588f4df0cc7"], ["1684ea8cbd4355403a271c7b56332ab3", "410ab361e96f1e1e5192bcab7f988ffa"]]');
INSERT INTO "audit" VALUES(25,1,'fe2f0f650c4bb5c7c69f2335b71b096ee3bfcf85abfd471b7b588c6742102c2a','ticket','user',NULL,'{"step": 1, "tool": "create_project", "outcome": "issued", "ticket": "dc48afa6b7cbb66c241dee299b433747", "user": "ilse", "task": "8cccbc24943d94ce"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','336c75e0b2d883af4033f8d2e38695d34a32470c7e4200c5ed1c35be01fe151d','[["c03198cfbc82047a23e633bb5efa7cbc", "4dca889b30dbb7409c84e053fe2fb5d1"], ["5df0fa03f03582a425797f5f537ce6ef", "67f92ec1982b539685fd8588f4df0cc7"], ["1684ea8cbd4355403a271c7b56332ab3", "410ab361e96f1e1e5192bcab7f988ffa"]]');
INSERT INTO "audit" VALUES(26,2,'066079771f2ba6d6ef814a6159a40a4c502faa321e39f7adeb6cb197b7ac9c38','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','','[["927be26d2f38e514ecbb18270a6afd51", "902e87069bc4abb6615eab6da90074f7"]]');
INSERT INTO "audit" VALUES(27,2,'acfe59495f3b1daa96096224ac91efb8cb2bda3ce4e4d80ecb50556ac81156bf','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','066079771f2ba6d6ef814a6159a40a4c502faa321e39f7adeb6cb197b7ac9c38','[["67b0f27cce118bcc20e1ae105a30f8d6", "f1bc508953f5b775bb6ebd90602b4d24"]]');
INSERT INTO "audit" VALUES(28,2,'e7c59519964eba85b9b9197746395526fd7620b169128bc8ee0d367bd53e4b25','write','user',NULL,'{"changed": {"nodes": 1, "synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','acfe59495f3b1daa96096224ac91efb8cb2bda3ce4e4d80ecb50556ac81156bf','[["c18aae5dda3b43375ae9536f86793999", "9e562bc44370deee0b3392e3a5803fba"]]');
INSERT INTO "audit" VALUES(29,2,'82315fed3b0498573822f5ad6b1deba8aa63a666e09f9a847211243454c59575','write','user',NULL,'{"changed": {"nodes": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','e7c59519964eba85b9b9197746395526fd7620b169128bc8ee0d367bd53e4b25','[["64edc7186b9530ad797583f0b22c8377", "8fdf90cafbfec4e89fd32cde4b626a5d"]]');
INSERT INTO "audit" VALUES(30,2,'1c76bd93b850a50e608a4c02482b817f4d9f9d0abf21ad063b9bdd931f8c1c70','write','user',NULL,'{"changed": {"synapses": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','82315fed3b0498573822f5ad6b1deba8aa63a666e09f9a847211243454c59575','[]');
INSERT INTO "audit" VALUES(31,2,'594bb6b75adb4c4696539d860f9f91fd1ecabab3d5f69da5eef04e63a2d8dd4f','write','user',NULL,'{"changed": {"hyperedges": 1}, "removed": 0}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','1c76bd93b850a50e608a4c02482b817f4d9f9d0abf21ad063b9bdd931f8c1c70','[]');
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
INSERT INTO "changes" VALUES(1,1,'stamp',3188183213669105010);
INSERT INTO "changes" VALUES(1,2,'nodes',2);
INSERT INTO "changes" VALUES(1,2,'stamp',7604293348755702791);
INSERT INTO "changes" VALUES(1,3,'nodes',3);
INSERT INTO "changes" VALUES(1,3,'stamp',4150659466452506288);
INSERT INTO "changes" VALUES(1,3,'synapses',1);
INSERT INTO "changes" VALUES(1,4,'nodes',4);
INSERT INTO "changes" VALUES(1,4,'stamp',9149397297784479427);
INSERT INTO "changes" VALUES(1,5,'stamp',4750743743598747210);
INSERT INTO "changes" VALUES(1,5,'synapses',2);
INSERT INTO "changes" VALUES(1,6,'hyperedges',1);
INSERT INTO "changes" VALUES(1,6,'stamp',2268655388553340326);
INSERT INTO "changes" VALUES(1,7,'files',1);
INSERT INTO "changes" VALUES(1,7,'nodes',5);
INSERT INTO "changes" VALUES(1,7,'stamp',3287755749262421971);
INSERT INTO "changes" VALUES(1,8,'nodes',5);
INSERT INTO "changes" VALUES(1,8,'nodes',6);
INSERT INTO "changes" VALUES(1,8,'stamp',7125425982938626078);
INSERT INTO "changes" VALUES(1,8,'versions',1);
INSERT INTO "changes" VALUES(1,9,'nodes',7);
INSERT INTO "changes" VALUES(1,9,'stamp',5917099856645272237);
INSERT INTO "changes" VALUES(1,10,'nodes',7);
INSERT INTO "changes" VALUES(1,10,'stamp',1639238285808835646);
INSERT INTO "changes" VALUES(1,11,'nodes',8);
INSERT INTO "changes" VALUES(1,11,'stamp',7340400292085404346);
INSERT INTO "changes" VALUES(1,12,'nodes',8);
INSERT INTO "changes" VALUES(1,12,'stamp',8992361900428552052);
INSERT INTO "changes" VALUES(1,13,'nodes',9);
INSERT INTO "changes" VALUES(1,13,'stamp',8941056456301074469);
INSERT INTO "changes" VALUES(1,14,'screenings',1);
INSERT INTO "changes" VALUES(1,14,'stamp',7964283557070752174);
INSERT INTO "changes" VALUES(1,15,'entity_rules',1);
INSERT INTO "changes" VALUES(1,15,'stamp',6713670213022394477);
INSERT INTO "changes" VALUES(1,16,'preferences',1);
INSERT INTO "changes" VALUES(1,16,'stamp',4481055572744557431);
INSERT INTO "changes" VALUES(1,17,'attention',1);
INSERT INTO "changes" VALUES(1,17,'bonds',1);
INSERT INTO "changes" VALUES(1,17,'retentions',1);
INSERT INTO "changes" VALUES(1,17,'retentions',2);
INSERT INTO "changes" VALUES(1,17,'stamp',9218392261962964469);
INSERT INTO "changes" VALUES(1,17,'turns',1);
INSERT INTO "changes" VALUES(1,18,'retentions',1);
INSERT INTO "changes" VALUES(1,18,'stamp',5943195260968774375);
INSERT INTO "changes" VALUES(1,19,'messages',1);
INSERT INTO "changes" VALUES(1,19,'stamp',8021161545969043506);
INSERT INTO "changes" VALUES(1,20,'messages',1);
INSERT INTO "changes" VALUES(1,20,'messages',2);
INSERT INTO "changes" VALUES(1,20,'stamp',6275943814772585137);
INSERT INTO "changes" VALUES(1,21,'attention',1);
INSERT INTO "changes" VALUES(1,21,'bonds',2);
INSERT INTO "changes" VALUES(1,21,'bonds',3);
INSERT INTO "changes" VALUES(1,21,'retentions',3);
INSERT INTO "changes" VALUES(1,21,'stamp',1342920875015931561);
INSERT INTO "changes" VALUES(1,21,'turns',2);
INSERT INTO "changes" VALUES(1,22,'attention',1);
INSERT INTO "changes" VALUES(1,22,'stamp',2266885873268678380);
INSERT INTO "changes" VALUES(2,1,'nodes',10);
INSERT INTO "changes" VALUES(2,1,'stamp',3573107339523648411);
INSERT INTO "changes" VALUES(2,2,'nodes',11);
INSERT INTO "changes" VALUES(2,2,'stamp',18102953264765427);
INSERT INTO "changes" VALUES(2,3,'nodes',12);
INSERT INTO "changes" VALUES(2,3,'stamp',2543274281675029955);
INSERT INTO "changes" VALUES(2,3,'synapses',3);
INSERT INTO "changes" VALUES(2,4,'nodes',13);
INSERT INTO "changes" VALUES(2,4,'stamp',5113844215109946497);
INSERT INTO "changes" VALUES(2,5,'stamp',3058464068929383196);
INSERT INTO "changes" VALUES(2,5,'synapses',4);
INSERT INTO "changes" VALUES(2,6,'hyperedges',2);
INSERT INTO "changes" VALUES(2,6,'stamp',4984086788002740173);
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
CREATE TABLE files (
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
INSERT INTO "files" VALUES(1,1,'/notes/bell.md','file','document',NULL,'{"chunk_size": 100}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00');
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
INSERT INTO "members" VALUES(2,10);
INSERT INTO "members" VALUES(2,12);
INSERT INTO "members" VALUES(2,13);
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
        salt BLOB NOT NULL DEFAULT (randomblob(16)), valid_until TEXT, version_of TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "nodes" VALUES(1,1,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'BFFDF560B4FF350EBD946B303F7289D6',NULL,NULL);
INSERT INTO "nodes" VALUES(2,1,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'3CD3173CA3E3F5EDB729ED9CE41542BB',NULL,NULL);
INSERT INTO "nodes" VALUES(3,1,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'D714155BD1CBFAF8E608922C843B759D',NULL,NULL);
INSERT INTO "nodes" VALUES(4,1,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'C80B6315C24955D0426F9DCAD2BC6B3B',NULL,NULL);
INSERT INTO "nodes" VALUES(6,1,'wb:passage:ee35d811a1413d79','passage','document','/notes/bell.md','{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The bell rings three times.','bell','/notes/bell.md:1','/notes/bell.md','[0, 27]','[]','[]',NULL,NULL,NULL,NULL,NULL,X'F9E57C085F50FBED4D283E1227087A7A',NULL,NULL);
INSERT INTO "nodes" VALUES(8,1,'tide','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The tide table hangs by the door.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'1D4315940997DEBC242F6F5C80101D4C',NULL,NULL);
INSERT INTO "nodes" VALUES(9,1,'rumour','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The quay is closed for good.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'034956575A5B5664A726624673FAB135',NULL,NULL);
INSERT INTO "nodes" VALUES(10,2,'ferry','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Ilse Marrow keeps the ferry at Tarn Quay.','Ferry',NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'55F28195AD37A7F52BDECE8492916C31',NULL,NULL);
INSERT INTO "nodes" VALUES(11,2,'dawn','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at dawn.',NULL,NULL,NULL,NULL,'[]','[]',NULL,NULL,NULL,'factual',0.8,X'87D348D15564ABA4E5FF275FBC0D18DC',NULL,NULL);
INSERT INTO "nodes" VALUES(12,2,'noon','passage','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','The ferry leaves at noon.',NULL,'timetable',NULL,NULL,'[]','[]',NULL,NULL,NULL,NULL,NULL,X'6314ECA1E94A905BD0B753EA0950D48C',NULL,NULL);
INSERT INTO "nodes" VALUES(13,2,'ropes','passage','user',NULL,'{"n": 2}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','Zoë mends the ropes.',NULL,NULL,NULL,NULL,'[]','[]','Ilse','quay',NULL,NULL,NULL,X'6BF43D47F493514B56B67A70417BCF44',NULL,NULL);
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
        directed INTEGER NOT NULL, at TEXT, valid_until TEXT,
        UNIQUE (workspace, id)
    );
INSERT INTO "synapses" VALUES(1,1,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',3,2,1.0,0.0,1,NULL,NULL);
INSERT INTO "synapses" VALUES(2,1,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',1,4,0.5,0.0,1,NULL,NULL);
INSERT INTO "synapses" VALUES(3,2,'wb:synapse:cf0ac6aaf3a9d36f','supersedes','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',12,11,1.0,0.0,1,NULL,NULL);
INSERT INTO "synapses" VALUES(4,2,'wb:synapse:b2b30ce4f5f1ed7c','needs','user',NULL,'{}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00',10,13,0.5,0.0,1,NULL,NULL);
CREATE TABLE tasks (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        user TEXT NOT NULL,
        status TEXT NOT NULL,
        body TEXT NOT NULL
    );
INSERT INTO "tasks" VALUES(1,1,'8cccbc24943d94ce','ilse','waiting','{"id": "8cccbc24943d94ce", "user": "ilse", "place": "e6ceb38b76a64b0b9b5d6977ea3987dbca7d1db16dbaf09c090cbd2c4bfa6048", "goal": "Plan the repairs", "steps": [{"tool": "create_project", "arguments": {"name": "Repairs", "description": "", "members": []}, "reason": "", "rule": "gate", "impact": "Creates the project ''Repairs''.", "diff": "", "status": "waiting", "output": null, "error": null}], "seconds_left": 300.0, "due": 1780272330.0, "model": null, "evidence": ["noon", "ferry", "ropes"], "drew_on": ["noon", "ferry", "ropes"], "notes": ["wb:note:77558c9134635c48", "wb:note:8bcb0ca3e01fc885"], "position": 0, "basis": "6e2222cdb3aea7c50d80b46cff40dbc8ddafae2e6065332fc93337cf34e8760c", "status": "waiting", "reason": null, "is_erased": false}');
CREATE TABLE tickets (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        workspace INTEGER NOT NULL REFERENCES workspaces,
        id TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
        state TEXT NOT NULL,
        expires TEXT NOT NULL,
        seal TEXT NOT NULL
    );
INSERT INTO "tickets" VALUES(1,1,'dc48afa6b7cbb66c241dee299b433747','8cccbc24943d94ce','pending','2026-06-01T00:15:00+00:00','7fc62f692da664faf4a76a8027af68af1e1fbf4162fb766d04461699d7cb9b65');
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
INSERT INTO "vectors" VALUES(8,X'6F776E3AFB8EDE4563869B9B230FAD36BE8D877E',X'02000000000000000000803F');
INSERT INTO "vectors" VALUES(10,X'FF56FB0EDFC919228569532EE2A070F4',X'0500000048590B3FEB05513F0000000048590B3E48590B3E');
INSERT INTO "vectors" VALUES(11,X'59CA9689AF397C86C98FBD6288A658BB',X'050000009A99193FCDCC4C3F000000000000000000000000');
INSERT INTO "vectors" VALUES(12,X'2BD2BDC6E3CBECC33863698797412AE5',X'05000000EB05D13EEB05513F00000000EB05D13E00000000');
INSERT INTO "vectors" VALUES(13,X'5D584FA4333FC2BBC77C21F5F5FF2E33',X'05000000000000002EF9643F000000002EF9E43E00000000');
CREATE TABLE versions (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    file TEXT,
    metadata TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
        node TEXT NOT NULL,
        successor TEXT,
        source TEXT,
        ruled TEXT NOT NULL,
        UNIQUE (workspace, id)
    );
INSERT INTO "versions" VALUES(1,1,'wb:version:a8b4a96e9b87b788','edited','document','/notes/bell.md','{"digest": "14bd1f8efc57120eb2cd4be9489c459b"}','2026-06-01T00:00:00+00:00','2026-06-01T00:00:00+00:00','wb:passage:a5c5f8d6092705bf','wb:passage:ee35d811a1413d79','/notes/bell.md:1','[]');
CREATE TABLE workspaces (
        key INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        revision INTEGER NOT NULL DEFAULT 0,
        audit_head TEXT NOT NULL DEFAULT '',
        embedder TEXT,
        embedder_is_custom INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "workspaces" VALUES(1,'words',22,'fe2f0f650c4bb5c7c69f2335b71b096ee3bfcf85abfd471b7b588c6742102c2a',NULL,0);
INSERT INTO "workspaces" VALUES(2,'vectors',6,'594bb6b75adb4c4696539d860f9f91fd1ecabab3d5f69da5eef04e63a2d8dd4f','vowels',1);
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
CREATE INDEX versions_by_node ON versions (workspace, node);
CREATE INDEX versions_by_successor ON versions (workspace, successor);
CREATE INDEX versions_by_file ON versions (workspace, file) WHERE file IS NOT NULL;
CREATE INDEX nodes_by_version ON nodes (workspace, version_of) WHERE version_of IS NOT NULL;
CREATE TRIGGER audit_is_kept BEFORE DELETE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
CREATE TRIGGER audit_is_fixed BEFORE UPDATE ON audit
        BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('nodes',13);
INSERT INTO "sqlite_sequence" VALUES('audit',31);
INSERT INTO "sqlite_sequence" VALUES('synapses',4);
INSERT INTO "sqlite_sequence" VALUES('hyperedges',2);
INSERT INTO "sqlite_sequence" VALUES('files',1);
INSERT INTO "sqlite_sequence" VALUES('versions',1);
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
